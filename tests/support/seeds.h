#pragma once

#include <gtest/gtest.h>

#include <string>

#include "base/random.h"

namespace ikada {

// Runs a property on each of `count` seeds, and names the first on which it fails.
void for_seeds(uint64_t count, auto property) {
  for (uint64_t seed = 1; seed <= count && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Random random(seed);
    property(random);
  }
}

inline std::string random_bytes(Random& random, size_t size) {
  std::string bytes(size, 0);
  for (size_t at = 0; at < size; at += 1 + size / 512) bytes[at] = static_cast<char>(random.next());
  return bytes;
}

}  // namespace ikada
