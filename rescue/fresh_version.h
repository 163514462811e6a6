#pragma once

#include <algorithm>

#include "base/ids.h"

namespace ikada::rescue {

// The version at which a cluster starts that takes over from one last seen at `known`.
//
// The old cluster may have run on unseen, and its versions may be in use as fencing tokens. So the
// new one starts on a line that rises with the calendar faster than a shard can commit. Every
// earlier cluster began on or below that line, and has fallen behind it since. The leap is for a
// clock that is wrong. The line stays within a double's whole numbers, as JSON needs, until 2053.
constexpr Version fresh_version(Version known, uint64_t unix_seconds) {
  constexpr uint64_t kStartOf2025 = 1'735'689'600;
  constexpr uint64_t kVersionsPerSecond = 10'000'000;
  constexpr uint64_t kLeap = uint64_t{1} << 32;
  const uint64_t elapsed = std::max(unix_seconds, kStartOf2025) - kStartOf2025;
  return std::max(known + kLeap, Version{elapsed * kVersionsPerSecond});
}

}  // namespace ikada::rescue
