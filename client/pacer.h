#pragma once

#include <algorithm>
#include <utility>

#include "base/limits.h"
#include "base/send_window.h"
#include "base/time.h"

namespace ikada::client {

// Decides how much a lane may have in flight, and how long to wait for an answer.
class Pacer {
 public:
  bool has_room(size_t bytes_in_flight) const { return bytes_in_flight < window_.bytes(); }

  Duration patience() const {
    // Resending within the usual round trip would only make that longer.
    const Duration most = std::clamp(2 * usual_round_trip_, kMaxBackedOff, kMaxPatience);
    return std::min(std::max(3 * round_trip_, kMinPatience) * (1 << backoff_), most);
  }

  // When to look again for an answer that is `due`. A large message that began to arrive by then
  // may be that answer.
  static Instant extended(Instant due, Instant receiving_since, Instant now) {
    return due <= now && receiving_since <= due ? now + kMinPatience : due;
  }

  void measured(Duration round_trip) {
    // Rising at once and falling slowly keeps a loaded cluster from being sent everything twice.
    round_trip_ = std::max(round_trip, round_trip_ - round_trip_ / 64);
    usual_round_trip_ = std::min(round_trip, std::exchange(last_round_trip_, round_trip));
    backoff_ = 0;
  }

  void delivered(size_t bytes) { window_.delivered(bytes); }
  void lost() { window_.lost(); }

  void timed_out() {
    lost();
    backoff_ = std::min(backoff_ + 1, kMaxBackoff);
  }

 private:
  static constexpr Duration kMinPatience = 25ms;
  static constexpr Duration kMaxBackedOff = 200ms;
  static constexpr Duration kMaxPatience = 1s;
  static constexpr int kMaxBackoff = 3;

  SendWindow window_{2 * kMiB};
  Duration round_trip_{};
  Duration last_round_trip_{};
  Duration usual_round_trip_{};  // the shorter of the last two, so one slow answer changes nothing
  int backoff_ = 0;
};

}  // namespace ikada::client
