#pragma once

#include <algorithm>
#include <vector>

#include "base/assert.h"
#include "base/ids.h"

namespace ikada {

// The term of every entry in a log, kept as the first position of each term. `start` is the entry
// just before the log's first: it is compacted away, but its term is still known.
class TermHistory {
 public:
  explicit TermHistory(LogPosition start = {}) : firsts_{start}, last_(start.index) {}

  LogPosition start() const { return firsts_.front(); }
  LogPosition last() const { return {firsts_.back().term, last_}; }
  bool covers(Index index) const { return start().index <= index && index <= last_; }
  bool contains(LogPosition position) const {
    return covers(position.index) && at(position.index) == position;
  }

  LogPosition at(Index index) const {
    IKADA_ASSERT(covers(index));
    return {std::prev(first_after(index))->term, index};
  }

  // The last entry that is no later than `limit` in both term and index, or else the start.
  LogPosition last_within(LogPosition limit) const {
    const auto newer = std::ranges::upper_bound(firsts_, limit.term, {}, &LogPosition::term);
    if (newer == firsts_.begin()) return start();
    const Index end_of_term = newer == firsts_.end() ? last_ : newer->index - 1;
    return at(std::clamp(limit.index, start().index, end_of_term));
  }

  void append(Term term) {
    IKADA_ASSERT(term >= firsts_.back().term);
    ++last_;
    if (term != firsts_.back().term) firsts_.push_back({term, last_});
  }

  void drop_after(Index index) {
    IKADA_ASSERT(covers(index));
    firsts_.erase(first_after(index), firsts_.end());
    last_ = index;
  }

  void drop_through(Index index) {
    const LogPosition new_start = at(index);
    firsts_.erase(firsts_.begin(), std::prev(first_after(index)));
    firsts_.front() = new_start;
  }

 private:
  std::vector<LogPosition>::const_iterator first_after(Index index) const {
    return std::ranges::upper_bound(firsts_, index, {}, &LogPosition::index);
  }

  std::vector<LogPosition> firsts_;
  Index last_;
};

}  // namespace ikada
