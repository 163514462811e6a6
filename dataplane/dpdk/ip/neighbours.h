#pragma once

#include <array>
#include <optional>
#include <vector>

#include "base/time.h"
#include "dataplane/dpdk/ip/frames.h"

namespace ikada::dpdk {

// The ARP table: which MAC address a neighbour has, and when to ask for it. It has a fixed size,
// and a newcomer displaces whichever entry of its bucket was used longest ago.
class Neighbours {
 public:
  static constexpr size_t kCapacity = 4096;
  static constexpr Duration kFreshFor = 30s;
  static constexpr Duration kFirstRetry = 50ms;
  static constexpr Duration kLongestRetry = 1s;

  struct Resolution {
    // A stale address is still given, so that asking again does not interrupt the traffic.
    std::optional<Mac> mac;
    // The caller is to send a request now.
    bool ask;
  };

  [[nodiscard]] Resolution resolve(uint32_t ip, Instant now);

  void learn(const Host& host, Instant now);
  bool contains(uint32_t ip) const;

 private:
  static constexpr size_t kBucketEntries = 8;
  static constexpr size_t kBuckets = kCapacity / kBucketEntries;

  struct Entry {
    uint32_t ip = 0;  // No host has this address, so it marks a free entry.
    std::optional<Mac> mac;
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
