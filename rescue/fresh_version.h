#pragma once

#include <algorithm>

#include "base/ids.h"
#include "base/time.h"

namespace ikada::rescue {

// The version at which a cluster starts that takes over from one that was at `known` at the time
// `known_at`. Times count from the Unix epoch.
//
// The old cluster may have run on unseen, and its versions may be in use as fencing tokens. So the
// new one starts on a line that rises with the calendar faster than a shard can commit. Every
// earlier cluster began on or below that line, and has fallen behind it since. Only a clock that is
// plainly wrong makes it leap, since a cluster that is ahead of the line is not passed by the next.
// The line stays within a double's whole numbers, as JSON needs, until 2053.
constexpr Version fresh_version(Version known, Duration known_at, Duration now) {
  constexpr Duration kStartOf2025 = 1'735'689'600s;
  constexpr Duration kTimePerVersion = 100ns;
  constexpr uint64_t kLeap = uint64_t{1} << 32;
  const Duration elapsed = std::max({now, known_at, kStartOf2025}) - kStartOf2025;
  const Version line{static_cast<uint64_t>(elapsed / kTimePerVersion)};
  return now >= known_at && line > known ? line : std::max(line, known + kLeap);
}

}  // namespace ikada::rescue
