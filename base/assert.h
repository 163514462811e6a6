#pragma once

namespace ikada {

[[noreturn]] void assertion_failed(const char* condition, const char* file, int line);

}  // namespace ikada

// Stops the process on a bug, in every build. Never for bytes from the wire, a disk or a user.
#define IKADA_ASSERT(condition)                      \
  (__builtin_expect(static_cast<bool>(condition), 1) \
       ? void()                                      \
       : ::ikada::assertion_failed(#condition, __FILE__, __LINE__))
