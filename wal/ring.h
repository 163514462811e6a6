#pragma once

#include <algorithm>
#include <utility>

#include "base/aligned_buffer.h"
#include "base/bytes.h"
#include "base/limits.h"
#include "base/time.h"

namespace ikada::wal {

// The memory in which a log's batches are built, addressed by positions that only grow. It is large
// enough for the largest transaction, but may start over long before its end. A lap then lasts
// about a tenth of a second, so the memory that a worker's logs really take follows their load.
class Ring {
 public:
  Ring(size_t bytes, size_t min_lap_bytes) : buffer_(bytes), min_lap_bytes_(min_lap_bytes) {}

  size_t size() const { return buffer_.size(); }
  char* at(uint64_t position) const { return buffer_.data() + position % size(); }

  // Where the next batch begins, with room for this much in one piece.
  uint64_t place(size_t max_bytes) {
    if (end_ % size() + max_bytes > size()) end_ = round_up(end_, size());
    return end_;
  }
  uint64_t end() const { return end_; }

  // The batch at end() is complete.
  void advance(size_t bytes) {
    used_bytes_ = std::max(used_bytes_, end_ % size() + bytes);
    end_ += bytes;
    advanced_ = true;
  }

  // For when no batch is open, and none before `oldest_needed` is still to be written.
  void lap_if_due(uint64_t oldest_needed, Instant now) {
    if (oldest_needed % size() < min_lap_bytes_ || now < lap_began_ + kLap) return;
    if (oldest_needed / size() != end_ / size()) return;
    give_back_after(end_ % size());
    end_ = round_up(end_, size());
    lap_began_ = now;
  }

  // For when every batch is written. After a quiet spell it gives up all that it holds.
  void rest(Instant now) {
    if (std::exchange(advanced_, false)) quiet_since_ = now;
    if (used_bytes_ / 2 <= min_lap_bytes_ || now < quiet_since_ + kQuiet) return;
    give_back_after(round_up(min_lap_bytes_, kBlockBytes));
    end_ = round_up(end_, size()) + size();
  }

 private:
  static constexpr Duration kLap = 100ms;
  static constexpr Duration kQuiet = 1s;

  // Not for a little, which the next lap may well need again.
  void give_back_after(size_t bytes) {
    if (used_bytes_ / 2 <= bytes) return;
    buffer_.give_back(bytes, used_bytes_ - bytes);
    used_bytes_ = bytes;
  }

  AlignedBuffer buffer_;
  size_t min_lap_bytes_;
  uint64_t end_ = 0;
  size_t used_bytes_ = 0;  // no memory past this has been touched
  Instant lap_began_;
  Instant quiet_since_;
  bool advanced_ = false;
};

}  // namespace ikada::wal
