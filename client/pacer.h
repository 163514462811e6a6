#pragma once

#include <algorithm>

#include "base/limits.h"
#include "base/send_window.h"
#include "base/time.h"

namespace ikada::client {

// Decides how much a lane may have in flight, and how long to wait for an answer.
class Pacer {
 public:
  bool has_room(size_t bytes_in_flight) const { return bytes_in_flight < window_.bytes(); }

  Duration patience() const {
    return std::min(std::max(3 * round_trip_, kMinPatience) * (1 << backoff_), kMaxPatience);
  }

  void measured(Duration round_trip) {
    // Rising at once and falling slowly keeps a loaded cluster from being sent everything twice.
    round_trip_ = std::max(round_trip, round_trip_ - round_trip_ / 64);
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
  static constexpr Duration kMaxPatience = 200ms;
  static constexpr int kMaxBackoff = 3;

  SendWindow window_{2 * kMiB};
  Duration round_trip_{};
  int backoff_ = 0;
};

}  // namespace ikada::client
