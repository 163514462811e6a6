#include <array>
#include <charconv>
#include <cmath>

#include "sql/error.h"
#include "sql/types/casts.h"
#include "sql/types/characters.h"
#include "sql/types/formats.h"
#include "sql/types/timestamp.h"

namespace ikada::sql {
namespace {

[[noreturn]] void malformed(std::string_view text, Type type) {
  throw Error(state::kBadText,
              "invalid input syntax for type " + name_of(type) + ": " + in_quotes(text));
}

void append_chars(std::string& out, auto... number) {
  std::array<char, 32> buffer{};
  out.append(buffer.data(), std::to_chars(buffer.begin(), buffer.end(), number...).ptr);
}

void append_double(std::string& out, double value) {
  const double size = std::abs(value);
  if (std::isnan(value)) {
    out += "NaN";
  } else if (std::isinf(value)) {
    out += value < 0 ? "-Infinity" : "Infinity";
  } else {
    const bool plain = size == 0 || (size >= 1e-4 && size < 1e15);
    append_chars(out, value, plain ? std::chars_format::fixed : std::chars_format::scientific);
  }
}

void append_hex(std::string& out, std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  out += "\\x";
  for (const char byte : bytes) out += {kDigits[byte >> 4 & 0xf], kDigits[byte & 0xf]};
}

template <class T>
T parse_number(std::string_view text, Type type) {
  std::string_view rest = trim_spaces(text);
  if (!rest.starts_with("+-")) consume(rest, "+");
  T value{};
  const auto [end, error] = std::from_chars(rest.begin(), rest.end(), value);
  if (error == std::errc::result_out_of_range) out_of_range(type);
  if (error != std::errc() || end != rest.end()) malformed(text, type);
  return value;
}

bool parse_bool(std::string_view text) {
  const std::string word = lowercase(trim_spaces(text));
  const auto abbreviates = [&](std::string_view full) {
    return !word.empty() && full.starts_with(word);
  };
  if (abbreviates("true") || abbreviates("yes") || word == "on" || word == "1") return true;
  if (abbreviates("false") || abbreviates("no") || word == "of" || word == "off" || word == "0")
    return false;
  malformed(text, Type::kBool);
}

Numeric parse_numeric(std::string_view text) {
  if (std::optional<Numeric> number = Numeric::parse(trim_spaces(text))) return std::move(*number);
  parse_number<double>(text, Type::kNumeric);
  unsupported("a numeric that is NaN or infinite");
}

// Takes one byte, written as `digits` digits in `base`, off the front.
std::optional<char> consume_byte(std::string_view& text, size_t digits, int base) {
  uint8_t byte = 0;
  if (text.size() < digits) return {};
  const auto [end, error] = std::from_chars(text.begin(), text.begin() + digits, byte, base);
  if (error != std::errc() || end != text.begin() + digits) return {};
  text.remove_prefix(digits);
  return static_cast<char>(byte);
}

std::string parse_hex(std::string_view text) {
  std::string bytes;
  for (text = trim_spaces(text); !text.empty(); consume_while(text, is_space)) {
    const std::optional<char> byte = consume_byte(text, 2, 16);
    if (!byte) throw Error(state::kBadParameterValue, "invalid hexadecimal data");
    bytes += *byte;
  }
  return bytes;
}

std::string parse_bytea(std::string_view text) {
  std::string_view rest = text;
  if (consume(rest, "\\x")) return parse_hex(rest);
  std::string bytes;
  while (true) {
    bytes += consume_while(rest, [](char c) { return c != '\\'; });
    if (!consume(rest, "\\")) return bytes;
    const std::optional<char> byte = consume(rest, "\\") ? '\\' : consume_byte(rest, 3, 8);
    if (!byte) malformed(text, Type::kBytea);
    bytes += *byte;
  }
}

}  // namespace

void append_text(std::string& out, const Value& value, Type type) {
  if (is_integer(type)) return append_chars(out, std::get<int64_t>(value));
  switch (type) {
    case Type::kBool:
      return out.push_back(std::get<bool>(value) ? 't' : 'f');
    case Type::kFloat8:
      return append_double(out, std::get<double>(value));
    case Type::kBytea:
      return append_hex(out, text_of(value));
    case Type::kNumeric:
      out += std::get<Numeric>(value).text();
      return;
    case Type::kTimestamp:
      out += format_timestamp(std::get<int64_t>(value));
      return;
    default:
      out += text_of(value);
  }
}

std::string to_text(const Value& value, Type type) {
  std::string text;
  append_text(text, value, type);
  return text;
}

Value from_text(std::string_view text, Type type) {
  check_utf8(text);
  if (is_integer(type)) return checked_integer(parse_number<int64_t>(text, type), type);
  switch (type) {
    case Type::kBool:
      return parse_bool(text);
    case Type::kNumeric:
      return parse_numeric(text);
    case Type::kFloat8:
      return parse_number<double>(text, type);
    case Type::kBytea:
      return parse_bytea(text);
    case Type::kTimestamp:
      return parse_timestamp(text);
    case Type::kChar:
      return Padded{std::string(text)};
    default:
      return std::string(text);
  }
}

}  // namespace ikada::sql
