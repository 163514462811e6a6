#pragma once

#include <string>

#include "base/bytes.h"
#include "base/limits.h"

namespace ikada::protocol {

// One byte more than a key, so that a bound can lie just past the longest.
constexpr size_t kMaxBoundBytes = kMaxKeyBytes + 1;

// An empty `end` sets no bound. This turns it into one that is above every key.
inline Bytes bounded(Bytes end) {
  static const std::string kAboveEveryKey(kMaxBoundBytes, '\xff');
  return end.empty() ? kAboveEveryKey : end;
}

// What is left of a walk over the keys from `begin` up to `end`, in either direction.
struct KeySpan {
  std::string begin;
  std::string end;
  bool reverse = false;

  bool empty() const { return begin >= end; }
  bool comes_before(Bytes key, Bytes other) const { return reverse ? key > other : key < other; }

  // Leaves out `key` and all that comes before it.
  void pass(Bytes key) {
    if (reverse) {
      end = key;
    } else {
      begin.assign(key).push_back('\0');
    }
  }

  // Leaves out all that comes after `key`.
  void stop_at(Bytes key) {
    if (reverse) {
      begin = key;
    } else {
      end.assign(key).push_back('\0');
    }
  }

  // The first entry of an ordered map that the walk would meet, or the map's end.
  auto first_in(const auto& map, auto probe_for) const {
    const auto low = map.lower_bound(probe_for(begin));
    const auto high = map.lower_bound(probe_for(end));
    if (empty() || low == high) return map.end();
    return reverse ? std::prev(high) : low;
  }
};

}  // namespace ikada::protocol
