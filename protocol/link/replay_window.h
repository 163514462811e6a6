#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace ikada::link {

// Which counters a link has received: a ring of bitmaps that slides a word at a time (RFC 6479).
class ReplayWindow {
 public:
  // A counter this far behind the highest is refused, seen or not.
  static constexpr uint64_t kSpan = 1984;

  bool is_fresh(uint64_t counter) const {
    if (counter > highest_) return true;
    return highest_ - counter < kSpan && (words_[counter / 64 % kWords] & bit(counter)) == 0;
  }

  // Only for a counter that is fresh and authentic.
  void record(uint64_t counter) {
    if (counter > highest_) {
      const uint64_t steps = std::min(counter / 64 - highest_ / 64, kWords);
      for (uint64_t step = 1; step <= steps; ++step) words_[(highest_ / 64 + step) % kWords] = 0;
      highest_ = counter;
    }
    words_[counter / 64 % kWords] |= bit(counter);
  }

  uint64_t highest() const { return highest_; }

 private:
  static constexpr uint64_t kWords = kSpan / 64 + 1;
  static uint64_t bit(uint64_t counter) { return uint64_t{1} << counter % 64; }

  uint64_t highest_ = 0;
  std::array<uint64_t, kWords> words_{};
};

}  // namespace ikada::link
