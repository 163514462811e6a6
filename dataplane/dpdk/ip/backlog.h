#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <span>
#include <string>

#include "base/time.h"
#include "dataplane/dpdk/ip/frames.h"

namespace ikada::dpdk {

// Copies of datagrams that wait for an ARP reply, oldest first, in buffers that are allocated once.
class Backlog {
 public:
  static constexpr size_t kCapacity = 64;
  static constexpr Duration kPatience = 1s;

  explicit Backlog(size_t max_payload_bytes) {
    for (Waiting& slot : slots_) slot.payload.reserve(max_payload_bytes);
  }

  // When full, the oldest gives way, so that a dead neighbour cannot shut out a live one.
  void push(const Udp& udp, Instant now) {
    if (size_ == kCapacity) {
      std::ranges::rotate(slots_, slots_.begin() + 1);
      --size_;
      ++dropped_;
    }
    Waiting& slot = slots_[size_++];
    slot.from = udp.from;
    slot.to = udp.to;
    slot.payload = udp.payload;
    slot.expires_at = now + kPatience;
  }

  // Offers each datagram that has not expired to `take`, and keeps those that it declines.
  template <std::predicate<Udp> Take>
  void offer(Instant now, Take take) {
    size_t kept = 0;
    for (Waiting& slot : std::span(slots_).first(size_)) {
      if (now >= slot.expires_at) {
        ++dropped_;
      } else if (!take(Udp{slot.from, slot.to, slot.payload})) {
        std::swap(slots_[kept++], slot);
      }
    }
    size_ = kept;
  }

  uint64_t dropped() const { return dropped_; }

 private:
  struct Waiting {
    Address from;
    Address to;
    std::string payload;
    Instant expires_at;
  };

  std::array<Waiting, kCapacity> slots_;
  size_t size_ = 0;
  uint64_t dropped_ = 0;
};

}  // namespace ikada::dpdk
