#pragma once

// One encoding for every message and record, derived from each struct's `fields` list.
//
//   integer, enum, bool   fixed width, little-endian
//   Bytes, std::string    varint length, then the bytes
//   Tail                  the bytes, to the end of the input
//   std::array            the elements
//   std::vector           varint count, then the elements
//   std::variant          one byte for the alternative's position, then the alternative
//   struct                its fields in order

#include <algorithm>
#include <array>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

#include "base/assert.h"
#include "base/bytes.h"

namespace ikada {

// A last field that takes up whatever is left, and so needs no length.
struct Tail {
  Bytes bytes;
};

// A size in seven-bit groups, lowest first, each with its top bit set if another follows.
struct Varint {
  size_t value = 0;
};

template <class T>
concept Scalar = std::integral<T> || std::is_enum_v<T>;

template <class T>
concept Record = requires(T& record) { T::fields(record); };

// Passes the encoding of values, piece by piece, to `sink(Bytes)`.
template <class Sink>
class Encoder {
 public:
  explicit Encoder(Sink sink) : sink_(std::move(sink)) {}

  void put(Scalar auto value) { sink_(bytes_of(value)); }
  void put(Tail tail) { sink_(tail.bytes); }
  void put(Varint size) {
    for (; size.value >= 0x80; size.value >>= 7) put(static_cast<uint8_t>(size.value | 0x80));
    put(static_cast<uint8_t>(size.value));
  }
  void put(Bytes bytes) {
    put(Varint{bytes.size()});
    sink_(bytes);
  }
  template <Record T>
  void put(const T& record) {
    std::apply([&](const auto&... field) { (put(field), ...); }, T::fields(record));
  }
  template <class T, size_t N>
  void put(const std::array<T, N>& elements) {
    for (const T& element : elements) put(element);
  }
  template <class T>
  void put(const std::vector<T>& elements) {
    put(Varint{elements.size()});
    for (const T& element : elements) put(element);
  }
  template <class... Ts>
  void put(const std::variant<Ts...>& choice) {
    put(static_cast<uint8_t>(choice.index()));
    std::visit([&](const auto& alternative) { put(alternative); }, choice);
  }

 private:
  Sink sink_;
};

template <class... Ts>
size_t encoded_size(const Ts&... values) {
  size_t size = 0;
  Encoder encoder([&](Bytes piece) { size += piece.size(); });
  (encoder.put(values), ...);
  return size;
}

// Writes at `to`, which has room for encoded_size(values...) bytes. Returns the end.
template <class... Ts>
char* encode_at(char* to, const Ts&... values) {
  Encoder encoder([&](Bytes piece) { to = copy_bytes(to, piece); });
  (encoder.put(values), ...);
  return to;
}

template <class... Ts>
void encode_onto(std::string& out, const Ts&... values) {
  const size_t start = out.size();
  out.resize(start + encoded_size(values...));
  encode_at(out.data() + start, values...);
}

template <class... Ts>
std::string encode(const Ts&... values) {
  std::string out;
  encode_onto(out, values...);
  return out;
}

// Reads values from untrusted bytes. Decoded Bytes and Tails point into the input.
class Decoder {
 public:
  explicit Decoder(Bytes input) : rest_(input) {}

  bool done() const { return rest_.empty(); }
  Bytes rest() const { return rest_; }

  // An enum names its greatest value kLast, so that others can be refused.
  template <Scalar T>
  [[nodiscard]] bool get(T& value) {
    Bytes raw;
    if (!take(sizeof(T), raw)) return false;
    if constexpr (std::same_as<T, bool>) {
      value = raw[0] == 1;
      return raw[0] == 0 || value;
    } else {
      value = load<T>(raw.begin());
      if constexpr (std::is_enum_v<T>) return value <= T::kLast;
      return true;
    }
  }
  [[nodiscard]] bool get(Tail& tail) { return take(rest_.size(), tail.bytes); }
  [[nodiscard]] bool get(Bytes& bytes) {
    size_t size = 0;
    return get_varint(size) && take(size, bytes);
  }
  [[nodiscard]] bool get(std::string& text) {
    Bytes bytes;
    if (!get(bytes)) return false;
    text = bytes;
    return true;
  }
  template <Record T>
  [[nodiscard]] bool get(T& record) {
    return std::apply([&](auto&... field) { return (get(field) && ...); }, T::fields(record));
  }
  template <class T, size_t N>
  [[nodiscard]] bool get(std::array<T, N>& elements) {
    return std::ranges::all_of(elements, [&](T& element) { return get(element); });
  }
  template <class T>
  [[nodiscard]] bool get(std::vector<T>& elements) {
    size_t count = 0;
    if (!get_varint(count)) return false;
    // Grown one by one, so that a false count cannot claim memory.
    for (elements.clear(); count > 0; --count) {
      if (!get(elements.emplace_back())) return false;
    }
    return true;
  }
  template <class... Ts>
  [[nodiscard]] bool get(std::variant<Ts...>& choice) {
    uint8_t wanted = 0;
    size_t position = 0;
    return get(wanted) && ((position++ == wanted && get(choice.template emplace<Ts>())) || ...);
  }

 private:
  bool take(size_t size, Bytes& bytes) {
    if (size > rest_.size()) return false;
    bytes = Bytes(rest_.begin(), size);
    rest_.remove_prefix(size);
    return true;
  }

  bool get_varint(size_t& value) {
    uint8_t byte = 0;
    for (unsigned shift = 0; shift < 35 && get(byte); shift += 7) {
      value |= size_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return true;
    }
    return false;
  }

  Bytes rest_;
};

// The one value that `input` holds, with nothing left over.
template <class T>
[[nodiscard]] std::optional<T> decode(Bytes input) {
  Decoder decoder(input);
  std::optional<T> value(std::in_place);
  if (!decoder.get(*value) || !decoder.done()) value.reset();
  return value;
}

// Whether `input` is a sequence of whole T that all satisfy `acceptable`.
template <class T>
[[nodiscard]] bool all_decoded(Bytes input, auto acceptable) {
  for (Decoder decoder(input); !decoder.done();) {
    T value;
    if (!decoder.get(value) || !acceptable(value)) return false;
  }
  return true;
}

// Removes the first T from bytes that are already known to be well formed.
template <class T>
T take_front(Bytes& input) {
  Decoder decoder(input);
  T value;
  const bool decoded = decoder.get(value);
  IKADA_ASSERT(decoded);
  input = decoder.rest();
  return value;
}

}  // namespace ikada
