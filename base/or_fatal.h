#pragma once

#include "base/error.h"

namespace ikada {

// The value of `result`, for a caller to whom its error is a dead end.
template <class T>
T or_fatal(Expected<T> result) {
  if (!result) throw Fatal(result.error().message);
  if constexpr (!std::is_void_v<T>) return *std::move(result);
}

}  // namespace ikada
