#pragma once

#include "base/ids.h"
#include "base/time.h"

namespace ikada::dataplane {

// Notices an index that should be moving and is not.
class Watchdog {
 public:
  explicit Watchdog(Duration patience) : patience_(patience) {}

  bool stalled() const { return stalled_; }

  void observe(Index position, Index goal, Instant now) {
    const bool waiting = position < goal;
    if (!waiting || !waiting_ || position != position_) since_ = now;
    position_ = position;
    waiting_ = waiting;
    stalled_ = now - since_ >= patience_;
  }

 private:
  Duration patience_;
  Index position_;
  bool waiting_ = false;
  Instant since_;
  bool stalled_ = false;
};

}  // namespace ikada::dataplane
