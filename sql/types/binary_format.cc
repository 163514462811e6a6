#include <fmt/core.h>

#include <bit>

#include "base/bytes.h"
#include "sql/error.h"
#include "sql/types/big_endian.h"
#include "sql/types/formats.h"
#include "sql/types/timestamp.h"

namespace ikada::sql {
namespace {

// A numeric is 16-bit words: a count, a weight, a sign and a scale, then digits in base 10,000.
constexpr size_t kHeaderWords = 4;
constexpr size_t kGroupDigits = 4;
constexpr int64_t kNegative = 0x4000;

[[noreturn]] void malformed(Type type) {
  throw Error(state::kBadBinary, "incorrect binary data format for type " + name_of(type));
}

void append_numeric(std::string& out, const Numeric& number) {
  const int64_t weight = number.digits.empty() ? 0 : (number.magnitude() - 1) >> 2;
  std::string digits(number.significant_digits());
  if (!digits.empty()) digits.insert(0, 4 * (weight + 1) - number.magnitude(), '0');
  digits.resize(round_up(digits.size(), kGroupDigits), '0');
  append_big_endian(out, digits.size() / kGroupDigits, 2);
  append_big_endian(out, weight, 2);
  append_big_endian(out, number.negative ? kNegative : 0, 2);
  append_big_endian(out, number.scale, 2);
  for (size_t at = 0; at < digits.size(); at += kGroupDigits)
    append_big_endian(out, std::stoi(digits.substr(at, kGroupDigits)), 2);
}

Numeric read_numeric(std::string_view bytes) {
  const auto word = [&](size_t index) { return read_big_endian(bytes.substr(2 * index, 2)); };
  if (bytes.size() < 2 * kHeaderWords) malformed(Type::kNumeric);
  const int64_t count = word(0) & 0xffff;
  const int64_t weight = word(1);
  const int64_t sign = word(2);
  const int64_t scale = word(3);
  if (sign < 0) unsupported("a numeric that is NaN or infinite");
  if (bytes.size() != 2 * (kHeaderWords + count) || (sign != 0 && sign != kNegative) || scale < 0)
    malformed(Type::kNumeric);
  std::string text = sign == kNegative ? "-0" : "0";
  for (size_t index = kHeaderWords; 2 * index < bytes.size(); ++index) {
    if (word(index) < 0 || word(index) > 9999) malformed(Type::kNumeric);
    text += fmt::format("{:04}", word(index));
  }
  return Numeric::parse(fmt::format("{}e{}", text, 4 * (weight + 1 - count)))
      ->rounded(static_cast<int32_t>(scale));
}

}  // namespace

void append_binary(std::string& out, const Value& value, Type type) {
  if (type == Type::kNumeric) return append_numeric(out, std::get<Numeric>(value));
  if (type == Type::kBool) return out.push_back(std::get<bool>(value) ? 1 : 0);
  if (type == Type::kFloat8)
    return append_big_endian(out, std::bit_cast<uint64_t>(std::get<double>(value)));
  if (info(type).bytes > 0)
    return append_big_endian(out, std::get<int64_t>(value), info(type).bytes);
  out += text_of(value);
}

Value from_binary(std::string_view bytes, Type type) {
  if (type == Type::kNumeric) return read_numeric(bytes);
  if (type == Type::kBytea) return std::string(bytes);
  if (info(type).bytes < 0) return from_text(bytes, type);
  if (std::ssize(bytes) != info(type).bytes) malformed(type);
  const int64_t bits = read_big_endian(bytes);
  if (type == Type::kBool) return bits != 0;
  if (type == Type::kFloat8) return std::bit_cast<double>(bits);
  return type == Type::kTimestamp ? checked_timestamp(bits) : bits;
}

}  // namespace ikada::sql
