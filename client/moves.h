#pragma once

#include "client/errands.h"
#include "client/write_lane.h"
#include "protocol/two_phase.h"

namespace ikada::client {

inline bool submit(WriteLane& lane, const protocol::Move& move, Callback& done, Instant now) {
  return lane.submit(protocol::Across{encode(move)}, done, now);
}

inline void ask(Errand& errand, WriteLane& lane, const protocol::Move& move, Result& into) {
  errand.ask(into, [&](Callback& keep) { return submit(lane, move, keep, errand.now()); });
}

// The answer to a move, if it came and is a T. It points into `result`.
template <class T>
std::optional<T> answer_in(const Result& result) {
  const auto answer = result.ok() ? decode<protocol::Answer>(result.value) : std::nullopt;
  const T* wanted = answer ? std::get_if<T>(&*answer) : nullptr;
  return wanted != nullptr ? std::optional(*wanted) : std::nullopt;
}

}  // namespace ikada::client
