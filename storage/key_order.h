#pragma once

#include <algorithm>
#include <compare>

#include "base/bytes.h"

namespace ikada::storage {

// Orders as Bytes does. Prefixes and suffixes are short, and a call to memcmp costs more than
// comparing them.
[[gnu::always_inline]] inline std::strong_ordering compare_keys(Bytes left, Bytes right) {
  const size_t common = std::min(left.size(), right.size());
  // The last word may overlap the one before it, and fewer than eight bytes are packed into one.
  const auto last_word = [common](Bytes key) -> uint64_t {
    const auto byte = [&](size_t at) { return uint64_t{static_cast<unsigned char>(key[at])}; };
    const auto half = [&](size_t at) { return uint64_t{load<uint32_t>(&key[at])}; };
    if (common >= 8) return load<uint64_t>(&key[common - 8]);
    if (common >= 4) return half(0) | half(common - 4) << 32;
    return common == 0 ? 0 : byte(0) | byte(common / 2) << 8 | byte(common - 1) << 16;
  };
  for (size_t at = 0; at + 8 < common; at += 8) {
    const auto ours = load<uint64_t>(&left[at]);
    const auto theirs = load<uint64_t>(&right[at]);
    if (ours != theirs) return std::byteswap(ours) <=> std::byteswap(theirs);
  }
  const uint64_t ours = last_word(left);
  const uint64_t theirs = last_word(right);
  if (ours != theirs) return std::byteswap(ours) <=> std::byteswap(theirs);
  return left.size() <=> right.size();
}

}  // namespace ikada::storage
