#pragma once

#include <cstdint>

#include "base/time.h"

namespace ikada::dataplane {

// Notices work that should be moving and is not.
class Watchdog {
 public:
  explicit Watchdog(Duration patience) : patience_(patience) {}

  bool stalled() const { return stalled_; }

  void observe(uint64_t position, bool waiting, Instant now) {
    if (!waiting || !waiting_ || position != position_) since_ = now;
    position_ = position;
    waiting_ = waiting;
    stalled_ = now - since_ >= patience_;
  }

 private:
  Duration patience_;
  uint64_t position_ = 0;
  bool waiting_ = false;
  Instant since_;
  bool stalled_ = false;
};

}  // namespace ikada::dataplane
