#pragma once

#include <functional>
#include <stdexcept>
#include <string>

#include "base/io/clock.h"

namespace ikada::sim {

// A check that did not hold.
class Violation : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// True time, which only the simulator moves, and the story told against it.
class Timeline final : public Clock {
 public:
  static constexpr Instant kStart{1h};

  Instant now() const override { return now_; }
  void advance_to(Instant time) { now_ = std::max(now_, time); }

  // Set to receive the story.
  std::function<void(Duration at, const std::string& line)> listener;

  void tell(const std::string& line) const {
    if (listener) listener(now_ - kStart, line);
  }

 private:
  Instant now_ = kStart;
};

// One machine's clock, which may run fast or slow, or stand still.
class DriftingClock final : public Clock {
 public:
  explicit DriftingClock(const Timeline& truth)
      : truth_(truth), set_at_(truth.now()), reading_(truth.now()) {}

  Instant now() const override { return reading_ + scale(truth_.now() - set_at_, rate_); }

  void set_rate(double rate) {
    reading_ = now();
    set_at_ = truth_.now();
    rate_ = rate;
  }

  // The true time by which this clock shows `reading`.
  Instant when(Instant reading) const {
    if (reading == kNever || rate_ == 0) return kNever;
    return set_at_ + scale(reading - reading_, 1 / rate_) + 10ns;
  }

 private:
  static Duration scale(Duration span, double factor) {
    return std::chrono::duration_cast<Duration>(span * factor);
  }

  const Timeline& truth_;
  Instant set_at_;
  Instant reading_;
  double rate_ = 1;
};

}  // namespace ikada::sim
