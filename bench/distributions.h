#pragma once

#include <cstdint>

#include "base/random.h"

namespace ikada::bench {

// How keys are chosen. The last two are YCSB's.
enum class Distribution : uint8_t {
  kUniform,
  kZipfian,  // a few keys are popular, and they are scattered among the rest
  kLatest,   // the newer a key, the more popular
};

// Ranks from 0, of which rank r comes in proportion to 1 / (r + 1)^0.99. The method is that of Gray
// et al., "Quickly Generating Billion-Record Synthetic Databases", as in YCSB: exact for the first
// two ranks and close for the others. Making one takes constant time, whatever the count.
class Zipfian {
 public:
  static constexpr double kSkew = 0.99;

  explicit Zipfian(uint64_t count);

  uint64_t count() const { return count_; }
  uint64_t draw(Random& random) const;

 private:
  uint64_t count_;
  double zeta_;  // the sum of all ranks' weights
  double eta_;
};

// Draws numbers below a count that may grow.
class KeyChooser {
 public:
  explicit KeyChooser(Distribution distribution);

  uint64_t draw(Random& random, uint64_t count);

 private:
  Distribution distribution_;
  Zipfian ranks_;
};

}  // namespace ikada::bench
