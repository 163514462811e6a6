#pragma once

#include <array>
#include <optional>
#include <vector>

#include "base/time.h"
#include "dataplane/dpdk/ip/frames.h"

namespace ikada::dpdk {

// The way to a neighbour: its MAC address, and which of this host's devices leads there.
struct Path {
  Mac mac{};
  uint8_t device = 0;

  bool operator==(const Path&) const = default;
};

// What an ARP packet says of the neighbour that sent it.
struct Sighting {
  uint32_t ip;
  Path path;
  bool for_self;  // whether the packet was meant for this host
};

// The ARP table: the path to each neighbour, and when to ask for it. It has a fixed size,
// and a newcomer displaces whichever entry of its bucket was used longest ago.
class Neighbours {
 public:
  static constexpr size_t kCapacity = 4096;
  static constexpr Duration kFreshFor = 1s;
  static constexpr Duration kFirstRetry = 50ms;
  static constexpr Duration kLongestRetry = 1s;

  struct Resolution {
    // A stale path is still given, so that asking again does not interrupt the traffic.
    std::optional<Path> path;
    // The caller is to send a request now.
    bool ask;
  };

  [[nodiscard]] Resolution resolve(uint32_t ip, Instant now);

  void learn(uint32_t ip, Path path, Instant now);

  // Traffic that comes in by the known path keeps it fresh. So a neighbour is asked again only if
  // it has fallen silent or changed its path.
  void confirm(uint32_t ip, Path path, Instant now);

  bool contains(uint32_t ip) const;

 private:
  static constexpr size_t kBucketEntries = 8;
  static constexpr size_t kBuckets = kCapacity / kBucketEntries;

  struct Entry {
    uint32_t ip = 0;  // No host has this address, so it marks a free entry.
    std::optional<Path> path;
    Instant used_at = Instant::min();
    Instant ask_at = Instant::min();
    Duration retry_after = kFirstRetry;
  };
  using Bucket = std::array<Entry, kBucketEntries>;

  static size_t bucket_of(uint32_t ip);
  Entry& find_or_add(uint32_t ip, Instant now);

  std::vector<Bucket> buckets_{kBuckets};
};

}  // namespace ikada::dpdk
