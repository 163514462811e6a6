#pragma once

#include <chrono>

namespace ikada {

using Duration = std::chrono::nanoseconds;
using Instant = std::chrono::steady_clock::time_point;

constexpr Instant kNever = Instant::max();

using namespace std::chrono_literals;

}  // namespace ikada
