#include "base/log_outline.h"

#include <algorithm>

#include "base/assert.h"
#include "base/codec.h"

namespace ikada {
namespace {

template <class T>
auto first_after(const std::vector<T>& items, Index index) {
  return std::ranges::upper_bound(items, index, {}, &T::index);
}

}  // namespace

LogOutline::LogOutline(LogPosition start, Membership membership)
    : firsts_{start}, last_(start.index), memberships_{std::move(membership)} {
  IKADA_ASSERT(memberships_.front().index <= start.index);
}

LogPosition LogOutline::at(Index index) const {
  IKADA_ASSERT(covers(index));
  return {std::prev(first_after(firsts_, index))->term, index};
}

LogPosition LogOutline::last_within(LogPosition limit) const {
  const auto newer = std::ranges::upper_bound(firsts_, limit.term, {}, &LogPosition::term);
  if (newer == firsts_.begin()) return start();
  const Index end_of_term = newer == firsts_.end() ? last_ : newer->index - 1;
  return at(std::clamp(limit.index, start().index, end_of_term));
}

const Membership& LogOutline::membership_at(Index index) const {
  IKADA_ASSERT(covers(index));
  return *std::prev(first_after(memberships_, index));
}

void LogOutline::extend_to(LogPosition last) {
  IKADA_ASSERT(last.term >= firsts_.back().term && last.index > last_);
  if (last.term != firsts_.back().term) firsts_.push_back({last.term, last_ + 1});
  last_ = last.index;
}

void LogOutline::append(const Entry& entry) {
  extend_to({entry.term, last_ + 1});
  if (entry.kind != EntryKind::kMembership) return;
  auto membership = membership_in(entry.payload, last_);
  IKADA_ASSERT(membership);
  memberships_.push_back(*std::move(membership));
}

void LogOutline::drop_after(Index index) {
  IKADA_ASSERT(covers(index));
  firsts_.erase(first_after(firsts_, index), firsts_.end());
  memberships_.erase(first_after(memberships_, index), memberships_.end());
  last_ = index;
}

void LogOutline::drop_through(Index index) {
  const LogPosition new_start = at(index);
  firsts_.erase(firsts_.begin(), std::prev(first_after(firsts_, index)));
  firsts_.front() = new_start;
  memberships_.erase(memberships_.begin(), std::prev(first_after(memberships_, index)));
}

std::optional<Membership> membership_in(Bytes payload, Index index) {
  auto membership = decode<Membership>(payload);
  if (membership && (membership->index != index || !check_members(membership->members))) {
    membership.reset();
  }
  return membership;
}

std::optional<LogPosition> last_position(LogPosition previous, Bytes entries) {
  LogPosition last = previous;
  const auto follows = [&](const Entry& entry) {
    const bool in_order = last.term <= entry.term;
    last = {entry.term, last.index + 1};
    return in_order && entry.payload.size() <= kMaxEntryPayloadBytes &&
           (entry.kind != EntryKind::kMembership || membership_in(entry.payload, last.index));
  };
  return all_decoded<Entry>(entries, follows) ? std::optional(last) : std::nullopt;
}

}  // namespace ikada
