#pragma once

#include <chrono>

namespace ikada {

using Duration = std::chrono::nanoseconds;
using Instant = std::chrono::steady_clock::time_point;

constexpr Instant kNever = Instant::max();

using namespace std::chrono_literals;

// Timers that are set this way fire together.
constexpr Instant next_multiple(Instant after, Duration period) {
  return after - after.time_since_epoch() % period + period;
}

}  // namespace ikada
