#include "sql/types/encoding.h"

#include <cmath>

#include "base/codec.h"
#include "base/overloaded.h"
#include "sql/error.h"
#include "sql/types/big_endian.h"

namespace ikada::sql {
namespace {

constexpr uint64_t kSignBit = uint64_t{1} << 63;

void invert_from(std::string& out, size_t start) {
  for (size_t i = start; i < out.size(); ++i) out[i] = static_cast<char>(~out[i]);
}

void append_double_key(std::string& out, double value) {
  if (std::isnan(value)) return append_big_endian(out, UINT64_MAX);
  const auto bits = std::bit_cast<uint64_t>(value);
  append_big_endian(out, value < 0 ? ~bits : bits | kSignBit);
}

void append_string_key(std::string& out, std::string_view text) {
  for (const char byte : text) {
    out += byte;
    if (byte == 0) out += '\xff';
  }
  out.append(2, '\0');
}

void append_numeric_key(std::string& out, const Numeric& number) {
  if (number.digits.empty()) return out.push_back(1);
  out.push_back(number.negative ? 0 : 2);
  const size_t start = out.size();
  append_big_endian(out, number.magnitude() + (int64_t{1} << 31), 4);
  append_string_key(out, number.significant_digits());
  if (number.negative) invert_from(out, start);
}

struct Nothing {
  static auto fields(auto&) { return std::tie(); }
};

struct PaddedBytes {
  Bytes text;

  static auto fields(auto& self) { return std::tie(self.text); }
};

// A Value as the codec can write it. The unsigned number holds a double's bits.
using Stored = std::variant<Nothing, bool, int64_t, uint64_t, Numeric, Bytes, PaddedBytes>;

Stored to_stored(const Value& value) {
  return std::visit(Overloaded{
                        [](Null) -> Stored { return Nothing{}; },
                        [](double real) -> Stored { return std::bit_cast<uint64_t>(real); },
                        [](const Padded& padded) -> Stored { return PaddedBytes{padded.text}; },
                        [](const auto& other) -> Stored { return other; },
                    },
                    value);
}

Value from_stored(const Stored& stored) {
  return std::visit(
      Overloaded{
          [](Nothing) -> Value { return {}; },
          [](uint64_t bits) -> Value { return std::bit_cast<double>(bits); },
          [](Bytes text) -> Value { return std::string(text); },
          [](PaddedBytes padded) -> Value { return Padded{std::string(padded.text)}; },
          [](const auto& other) -> Value { return other; },
      },
      stored);
}

}  // namespace

void append_key(std::string& out, const Value& value, Ordering ordering) {
  if (is_null(value)) return out.push_back(ordering.nulls_first ? '\0' : kNullMark);
  out += kValueMark;
  const size_t start = out.size();
  std::visit(Overloaded{
                 [](Null) {},
                 [&](bool flag) { out.push_back(flag ? 1 : 0); },
                 [&](int64_t whole) { append_big_endian(out, whole ^ kSignBit); },
                 [&](double real) { append_double_key(out, real); },
                 [&](const Numeric& number) { append_numeric_key(out, number); },
                 [&](const std::string& text) { append_string_key(out, text); },
                 [&](const Padded& padded) { append_string_key(out, padded.trimmed()); },
             },
             value);
  if (ordering.descending) invert_from(out, start);
}

void append_value(std::string& out, const Value& value) {
  Encoder([&](Bytes piece) { out += piece; }).put(to_stored(value));
}

Value consume_value(Bytes& encoded) {
  Decoder decoder(encoded);
  Stored stored;
  if (!decoder.get(stored)) throw Error(state::kDataCorrupted, "a stored row cannot be read");
  encoded = decoder.rest();
  return from_stored(stored);
}

}  // namespace ikada::sql
