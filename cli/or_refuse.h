#pragma once

#include "base/error.h"
#include "cli/exit.h"

namespace ikada::cli {

// The value of `result`. Its error ends the command.
template <class T>
T or_refuse(Expected<T> result) {
  if (!result) refuse(result.error().message);
  if constexpr (!std::is_void_v<T>) return *std::move(result);
}

}  // namespace ikada::cli
