#pragma once

#include <algorithm>

#include "base/limits.h"

namespace ikada {

// How many bytes a sender may have unacknowledged. Like TCP's, it doubles each round trip until the
// first loss, halves on a loss, and then grows by steps.
class SendWindow {
 public:
  explicit SendWindow(size_t max_bytes)
      : max_bytes_(max_bytes), threshold_(max_bytes), bytes_(std::min(max_bytes, 4 * kStepBytes)) {}

  size_t bytes() const { return bytes_; }

  void delivered(size_t bytes) {
    const size_t growth = bytes_ < threshold_ ? bytes : 1 + kStepBytes * bytes / bytes_;
    bytes_ = std::min(bytes_ + growth, max_bytes_);
  }

  void lost() { bytes_ = threshold_ = std::min(std::max(bytes_ / 2, kStepBytes), max_bytes_); }

 private:
  static constexpr size_t kStepBytes = 16 * kKiB;

  size_t max_bytes_;
  size_t threshold_;
  size_t bytes_;
};

}  // namespace ikada
