#pragma once

#include "base/time.h"

namespace ikada {

// Monotonic time. The simulator substitutes its own.
class Clock {
 public:
  virtual ~Clock() = default;
  virtual Instant now() const = 0;
};

class SteadyClock final : public Clock {
 public:
  Instant now() const override { return std::chrono::steady_clock::now(); }
};

}  // namespace ikada
