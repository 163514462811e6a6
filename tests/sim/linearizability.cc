#include "tests/sim/linearizability.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <unordered_set>

#include "tests/sim/timeline.h"

namespace ikada::sim {
namespace {

using Kind = RegisterCall::Kind;
using Value = RegisterCall::Value;

// Proving that there is no order can take exponential time and memory.
constexpr size_t kMaxStates = 1'000'000;

bool is_unknown(const RegisterCall& call) { return call.ended == RegisterCall::kUnknown; }

// The register after `call`, or nothing if the call could not have met this value.
std::optional<Value> after(const RegisterCall& call, Value value) {
  const auto only_if = [&](bool explained, Value next) {
    return explained || is_unknown(call) ? std::optional<Value>(std::in_place, next) : std::nullopt;
  };
  switch (call.kind) {
    case Kind::kRead:
      return only_if(call.output == value, value);
    case Kind::kWrite:
      return only_if(true, call.input);
    case Kind::kDelete:
      return only_if(call.succeeded == value.has_value(), {});
    case Kind::kAdd:
      return only_if(call.output == value.value_or(0) + *call.input,
                     value.value_or(0) + *call.input);
    case Kind::kCompareAndSwap:
      return only_if(call.succeeded == (value == call.expected),
                     value == call.expected ? call.input : value);
  }
  return {};
}

// A depth-first search for the order, which remembers the states that led nowhere.
class Search {
 public:
  explicit Search(std::vector<RegisterCall> calls)
      : calls_(std::move(calls)), placed_(calls_.size()) {
    std::ranges::sort(calls_, {}, [](const RegisterCall& call) {
      return std::pair(is_unknown(call), call.began);
    });
    known_ = calls_.size() - std::ranges::count_if(calls_, is_unknown);
  }

  bool extend(size_t first, Value value, bool after_unknown) {
    while (first < known_ && placed_[first]) ++first;
    if (first == known_) return true;
    if (!visited_[{value, after_unknown}].insert(placed_).second) return false;

    if (++states_ > kMaxStates) throw Violation("no linearization was found in a million steps");

    // Nothing can come before a call that ended before it began.
    uint64_t horizon = RegisterCall::kUnknown;
    size_t end = first;
    for (; end < known_ && calls_[end].began < horizon; ++end) {
      if (!placed_[end]) horizon = std::min(horizon, calls_[end].ended);
    }
    // A read that fits now can be placed now: it changes nothing for the others.
    for (size_t i = first; i < end; ++i) {
      const bool fits = calls_[i].kind == Kind::kRead && calls_[i].output == value;
      if (fits && !placed_[i]) return place(i, first, value);
    }
    for (size_t i = first; i < end; ++i) {
      if (!placed_[i] && place(i, first, value)) return true;
    }
    for (size_t i = known_; i < calls_.size() && calls_[i].began < horizon; ++i) {
      if (worth_trying(i, value, after_unknown) && place(i, first, value)) return true;
    }
    return false;
  }

 private:
  bool place(size_t i, size_t first, Value value) {
    const std::optional<Value> next = after(calls_[i], value);
    if (!next) return false;
    placed_[i] = true;
    const bool found = extend(first, *next, is_unknown(calls_[i]));
    placed_[i] = false;
    return found;
  }

  // A call with an unknown outcome is placed only where leaving it out would not do as well.
  bool worth_trying(size_t i, Value value, bool after_unknown) const {
    const RegisterCall& call = calls_[i];
    const bool blind = call.kind == Kind::kWrite || call.kind == Kind::kDelete;
    if (placed_[i] || (blind && after_unknown) || *after(call, value) == value) return false;
    for (size_t earlier = known_; earlier < i; ++earlier) {
      const RegisterCall& twin = calls_[earlier];
      if (!placed_[earlier] && std::tie(twin.kind, twin.input, twin.expected) ==
                                   std::tie(call.kind, call.input, call.expected)) {
        return false;
      }
    }
    return true;
  }

  std::vector<RegisterCall> calls_;  // those with known outcomes first, each part by start
  size_t known_;
  size_t states_ = 0;
  std::vector<bool> placed_;
  std::map<std::pair<Value, bool>, std::unordered_set<std::vector<bool>>> visited_;
};

// Spares the search most of the ways to place writes with unknown outcomes. One whose value nobody
// saw is as good as any other such, and the only source of a value that was read came before the
// read ended.
void pin_down_unknown_writes(std::vector<RegisterCall>& calls) {
  if (std::ranges::contains(calls, Kind::kAdd, &RegisterCall::kind)) return;
  for (RegisterCall& write : calls) {
    if (write.kind != Kind::kWrite || !is_unknown(write)) continue;
    uint64_t first_read = RegisterCall::kUnknown;
    for (const RegisterCall& call : calls) {
      if (call.kind == Kind::kRead && call.output == write.input)
        first_read = std::min(first_read, call.ended);
    }
    if (first_read == RegisterCall::kUnknown) {
      if (!std::ranges::contains(calls, write.input, &RegisterCall::expected))
        write.input = INT64_MIN;
    } else if (std::ranges::count(calls, write.input, &RegisterCall::input) == 1 &&
               first_read > write.began) {
      write.ended = first_read;
    }
  }
}

}  // namespace

bool is_linearizable(std::vector<RegisterCall> calls) {
  pin_down_unknown_writes(calls);
  return Search(std::move(calls)).extend(0, {}, false);
}

}  // namespace ikada::sim
