#pragma once

// Text is UTF-8. Case and white space are those of ASCII, as in PostgreSQL's C locale.

#include <algorithm>
#include <string>
#include <string_view>

namespace ikada::sql {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr bool is_continuation(char c) { return (c & 0xc0) == 0x80; }
constexpr char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }
constexpr char to_upper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 32) : c; }

inline std::string lowercase(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), to_lower);
  return result;
}

inline std::string uppercase(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), to_upper);
  return result;
}

inline std::string_view trim_spaces(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

// Removes `prefix` from the front of `text`, if it is there.
inline bool consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

inline std::string_view consume_while(std::string_view& text, auto belongs) {
  const std::string_view run =
      text.substr(0, std::ranges::find_if_not(text, belongs) - text.begin());
  text.remove_prefix(run.size());
  return run;
}

inline size_t count_characters(std::string_view text) {
  return text.size() - std::ranges::count_if(text, is_continuation);
}

// All of it, if it is shorter.
inline std::string_view first_characters(std::string_view text, size_t count) {
  return consume_while(text, [&](char c) { return is_continuation(c) || count-- > 0; });
}

inline std::string_view consume_character(std::string_view& text) {
  const std::string_view character = first_characters(text, 1);
  text.remove_prefix(character.size());
  return character;
}

inline bool names_utf8(std::string_view encoding) {
  const std::string name = lowercase(encoding);
  return name == "utf8" || name == "utf-8" || name == "unicode";
}

// Throws an Error unless it is well formed and has no zero byte.
void check_utf8(std::string_view text);

}  // namespace ikada::sql
