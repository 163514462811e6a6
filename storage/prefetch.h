#pragma once

#include <cstddef>

namespace ikada::storage {

constexpr size_t kCacheLineBytes = 64;

// Starts to bring the `lines` from `address` on into the processor's cache.
inline void prefetch(const void* address, size_t lines) {
  for (size_t line = 0; line < lines; ++line) {
    __builtin_prefetch(static_cast<const char*>(address) + line * kCacheLineBytes);
  }
  // Or GCC finds that a function which only prefetches has no effect, and drops the calls to it.
  asm volatile("");
}

}  // namespace ikada::storage
