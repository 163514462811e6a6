#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

namespace ikada {

static_assert(std::endian::native == std::endian::little, "every format is little-endian");

// A view of raw bytes. It orders as unsigned bytes do, which is the order of keys.
using Bytes = std::string_view;
using MutableBytes = std::span<char>;

// A type whose bytes are its value: it has no padding that could escape a checksum.
template <class T>
concept Plain = std::has_unique_object_representations_v<T>;

// Multiplying by it spreads near numbers over all 64 bits.
constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;

inline Bytes view(MutableBytes bytes) { return {bytes.data(), bytes.size()}; }

template <Plain T>
Bytes bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

template <Plain T>
T load(const char* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <Plain T>
void store(char* to, const T& value) {
  std::memcpy(to, &value, sizeof value);
}

// Returns the end of the copy.
inline char* copy_bytes(char* to, Bytes from) {
  std::char_traits<char>::copy(to, from.data(), from.size());
  return to + from.size();
}

// For a buffer that is reused: a rare large use should not keep its memory for ever.
inline void release_if_large(std::string& buffer) {
  if (buffer.capacity() > (size_t{2} << 20)) std::string().swap(buffer);
}

constexpr size_t divide_up(size_t value, size_t unit) { return (value + unit - 1) / unit; }
constexpr size_t round_up(size_t value, size_t unit) { return divide_up(value, unit) * unit; }

}  // namespace ikada
