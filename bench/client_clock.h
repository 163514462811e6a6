#pragma once

#include <algorithm>

#include "base/io/clock.h"

namespace ikada::bench {

// The time that a thread's clients go by. It is that of the last reading, since reading for each
// client would be much of their work. And it all but stops while the thread is behind with what
// has arrived: a client on a host of its own would not have that wait, nor take it for a silent
// node and add to the load by sending again. Latencies are never measured by it.
class ClientClock final : public Clock {
 public:
  static constexpr Duration kTolerableBacklog = 5ms;
  static constexpr int kSlowdown = 32;

  explicit ClientClock(Instant real_now) : read_at_(real_now) {}

  // `caught_up_at` is when the thread last found nothing more to receive.
  void advance(Instant real_now, Instant caught_up_at) {
    const Duration behind = real_now - std::max(read_at_, caught_up_at + kTolerableBacklog);
    if (behind > 0ns) lag_ += behind - behind / kSlowdown;
    read_at_ = real_now;
  }

  Instant now() const override { return read_at_ - lag_; }

  // When it will show `time`, at the earliest.
  Instant real_time_of(Instant time) const { return time == kNever ? kNever : time + lag_; }

 private:
  Instant read_at_;
  Duration lag_{};
};

}  // namespace ikada::bench
