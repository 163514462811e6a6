#pragma once

#include <cstdint>
#include <random>

#include "base/time.h"

namespace ikada {

// Randomness that a seed replays. Not for secrets.
class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  uint64_t next() { return engine_(); }

  // Both bounds are possible results.
  uint64_t between(uint64_t low, uint64_t high) {
    return std::uniform_int_distribution<uint64_t>(low, high)(engine_);
  }
  Duration between(Duration low, Duration high) {
    return Duration(between(low.count(), high.count()));
  }

  uint64_t below(uint64_t bound) { return between(0, bound - 1); }
  bool chance(double probability) { return std::bernoulli_distribution(probability)(engine_); }

 private:
  std::mt19937_64 engine_;
};

// A seed that differs from run to run.
inline uint64_t fresh_seed() {
  std::random_device device;
  return std::uniform_int_distribution<uint64_t>()(device);
}

}  // namespace ikada
