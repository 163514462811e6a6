#pragma once

#include <optional>
#include <vector>

#include "base/entry.h"
#include "base/membership.h"

namespace ikada {

// All that Raft needs to know of a log without reading it: each entry's term, and the membership in
// force at each entry. `start` is the entry just before the first: it is compacted away, but its
// term and membership are still known.
class LogOutline {
 public:
  explicit LogOutline(LogPosition start = {}, Membership membership = {});

  LogPosition start() const { return firsts_.front(); }
  LogPosition last() const { return {firsts_.back().term, last_}; }
  bool covers(Index index) const { return start().index <= index && index <= last_; }
  bool contains(LogPosition position) const {
    return covers(position.index) && at(position.index) == position;
  }
  LogPosition at(Index index) const;

  // The last entry that is no later than `limit` in both term and index, or else the start.
  LogPosition last_within(LogPosition limit) const;

  // A membership takes effect as soon as it is in the log (dissertation section 4.1).
  const Membership& membership() const { return memberships_.back(); }
  const Membership& membership_at(Index index) const;

  // A kMembership entry must be well formed.
  void append(const Entry& entry);

  // Grows the log to `last` with entries of that one term, none of them a kMembership.
  void extend_to(LogPosition last);

  void drop_after(Index index);
  void drop_through(Index index);

 private:
  std::vector<LogPosition> firsts_;  // the start, then the first entry of each later term
  Index last_;
  std::vector<Membership> memberships_;
};

// The membership that a kMembership entry at `index` holds, unless its payload is malformed.
[[nodiscard]] std::optional<Membership> membership_in(Bytes payload, Index index);

// The position of the last of `entries`, unless they are malformed or could not follow `previous`.
[[nodiscard]] std::optional<LogPosition> last_position(LogPosition previous, Bytes entries);

}  // namespace ikada
