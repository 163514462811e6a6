#pragma once

#include <utility>

#include "sql/error.h"
#include "sql/fiber.h"

namespace ikada::sql {

// Keeps one session's work from holding up the others, and lets it be cancelled.
class Pacer {
 public:
  explicit Pacer(Fiber& fiber) : fiber_(fiber) {}

  // For a wait that a cancel must not end. Like pause(), it may end early.
  void wait(Instant deadline) {
    fiber_.wait(deadline);
    turn_began_ = Instant::clock::now();
  }

  // This and the next three throw an Error once the statement has been cancelled.
  void check_cancel() const {
    if (cancelled_) throw Error(state::kCanceled, "canceling statement due to user request");
  }

  void pause(Instant deadline) {
    check_cancel();
    wait(deadline);
  }

  // Lets other fibers run if this one has had its turn.
  void share() {
    if (Instant::clock::now() >= turn_began_ + kTurn) pause(Instant{});
  }

  // For each small piece of work, such as a row.
  void breathe() {
    if (++breaths_ % kBreathsPerLookAtClock == 0) share();
  }

  void cancel() {
    if (!std::exchange(cancelled_, true)) fiber_.wake();
  }
  void forget_cancel() { cancelled_ = false; }

  Fiber& fiber() const { return fiber_; }

 private:
  static constexpr Duration kTurn = 1ms;
  static constexpr uint32_t kBreathsPerLookAtClock = 16;

  Fiber& fiber_;
  Instant turn_began_;
  uint32_t breaths_ = 0;
  bool cancelled_ = false;
};

}  // namespace ikada::sql
