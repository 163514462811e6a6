#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace ikada::sql {

// Appends the lowest `bytes` bytes of the value.
inline void append_big_endian(std::string& out, uint64_t value, size_t bytes = 8) {
  while (bytes-- > 0) out += static_cast<char>(value >> (8 * bytes));
}

// Of up to eight bytes, in two's complement.
inline int64_t read_big_endian(std::string_view bytes) {
  uint64_t value = !bytes.empty() && (bytes.front() & 0x80) != 0 ? UINT64_MAX : 0;
  for (const char byte : bytes) value = value << 8 | static_cast<uint8_t>(byte);
  return static_cast<int64_t>(value);
}

}  // namespace ikada::sql
