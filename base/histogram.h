#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <numeric>
#include <tuple>

#include "base/time.h"

namespace ikada {

// Counts values in fixed buckets, two to each doubling: up to 1, 2, 3, 4, 6, 8, 12, 16 ... units.
// It is plain data, so it allocates nothing and can be copied to another thread or node.
template <uint64_t kUnit>
struct Histogram {
  // The last has no upper bound.
  static constexpr size_t kBuckets = 47;

  // The greatest value that `bucket` takes.
  static constexpr uint64_t bound(size_t bucket) {
    return kUnit * (bucket == 0 ? 1 : (3 + bucket % 2) << (bucket / 2) >> 1);
  }

  static constexpr size_t bucket_of(uint64_t value) {
    const uint64_t whole_units = value == 0 ? 0 : (value - 1) / kUnit;
    if (whole_units < 4) return whole_units;
    const size_t shift = std::bit_width(whole_units) - 2;
    return std::min<size_t>(2 * shift + (whole_units >> shift), kBuckets - 1);
  }

  void record(uint64_t value, uint64_t times = 1) {
    counts[bucket_of(value)] += times;
    sum += value * times;
  }

  uint64_t count() const { return std::reduce(counts.begin(), counts.end()); }

  std::array<uint64_t, kBuckets> counts{};
  uint64_t sum = 0;

  static auto fields(auto& self) { return std::tie(self.counts, self.sum); }
};

using SizeHistogram = Histogram<1>;

// Of nanoseconds, with bounds from 1 us to 8.4 s.
using TimeHistogram = Histogram<Duration(1us).count()>;

}  // namespace ikada
