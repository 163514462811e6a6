#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <optional>

#include "base/assert.h"
#include "base/limits.h"
#include "base/membership.h"

namespace ikada::raft {

// The greatest value that a majority of one half has reached, or nothing if that half is empty.
template <class Value>
std::optional<Value> majority_value(const Membership& membership, auto in_half, auto value_of) {
  std::array<Value, kMaxMembers> values{};
  size_t count = 0;
  for (const Member& member : membership.members) {
    if (std::invoke(in_half, member)) values.at(count++) = value_of(member.id);
  }
  if (count == 0) return std::nullopt;
  const auto decisive = values.begin() + (count - majority_of(count));
  std::nth_element(values.begin(), decisive, values.begin() + count);
  return *decisive;
}

// The greatest value that a majority of both halves has reached. Over match indexes that is the
// commit index, and over bools it says whether a quorum agrees.
template <class ValueOf, class Value = std::invoke_result_t<ValueOf, NodeId>>
Value quorum_value(const Membership& membership, ValueOf value_of) {
  const auto in_old = majority_value<Value>(membership, &Member::in_old_half, value_of);
  const auto in_new = majority_value<Value>(membership, &Member::in_new_half, value_of);
  IKADA_ASSERT(in_old || in_new);
  return in_old && in_new ? std::min(*in_old, *in_new) : in_old ? *in_old : *in_new;
}

}  // namespace ikada::raft
