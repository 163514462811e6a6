#pragma once

#include <ikada/types.h>

#include <algorithm>

namespace ikada::client {

// The keys of `range` that start with `prefix`.
inline KeyRange within_prefix(const KeyRange& range, std::string_view prefix) {
  KeyRange both = KeyRange::with_prefix(prefix);
  both.begin = std::max(both.begin, range.begin);
  if (!range.end.empty()) both.end = both.end.empty() ? range.end : std::min(both.end, range.end);
  return both;
}

}  // namespace ikada::client
