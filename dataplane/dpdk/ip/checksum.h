#pragma once

#include <cstdint>

#include "base/bytes.h"

namespace ikada::dpdk {

// The Internet checksum. Ones' complement addition does not depend on byte order (RFC 1071, 2.B),
// so words are added as they lie in memory and results go into a header without a swap.
class Checksum {
 public:
  // Only the last piece may have an odd size.
  Checksum& add(Bytes piece) {
    uint64_t sum = sum_;
    for (; piece.size() >= sizeof(uint64_t); piece.remove_prefix(sizeof(uint64_t))) {
      const auto word = load<uint64_t>(&piece.front());
      sum += (word >> 32) + (word & 0xffff'ffff);
    }
    for (; piece.size() >= sizeof(uint16_t); piece.remove_prefix(sizeof(uint16_t))) {
      sum += load<uint16_t>(&piece.front());
    }
    if (!piece.empty()) sum += load<uint8_t>(&piece.front());
    sum_ = sum;
    return *this;
  }

  uint16_t sum() const {
    uint64_t folded = sum_;
    while (folded > 0xffff) folded = (folded >> 16) + (folded & 0xffff);
    return static_cast<uint16_t>(folded);
  }

  // What belongs in a checksum field that was zero while it was added.
  uint16_t field() const { return static_cast<uint16_t>(~sum()); }

  // Whether bytes that include their own checksum add up.
  bool verifies() const { return field() == 0; }

 private:
  uint64_t sum_ = 0;
};

}  // namespace ikada::dpdk
