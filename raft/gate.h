#pragma once

#include <algorithm>
#include <array>

#include "base/ids.h"
#include "base/limits.h"

namespace ikada::raft {

// Lets a leader's new entries out in groups, to the followers and to its own disk. Each group costs
// every node a datagram and a synced write, however little it holds. So entries leave at once while
// the pipeline has room, and otherwise gather until a group commits or there are enough of them.
class Gate {
 public:
  explicit Gate(Index last) : released_(last) {}

  Index released() const { return released_; }

  void note_appended(size_t bytes) { held_bytes_ += bytes; }

  bool is_due(Index commit) const {
    return commit >= group_ends_.back() || held_bytes_ >= kFullGroupBytes;
  }

  void release(Index last) {
    if (last == released_) return;
    std::shift_right(group_ends_.begin(), group_ends_.end(), 1);
    group_ends_.front() = released_ = last;
    held_bytes_ = 0;
  }

 private:
  static constexpr size_t kGroupsInFlight = 2;
  static constexpr size_t kFullGroupBytes = 128 * kKiB;

  Index released_;
  std::array<Index, kGroupsInFlight> group_ends_{};  // the newest first
  size_t held_bytes_ = 0;
};

}  // namespace ikada::raft
