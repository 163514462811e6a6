#include "sql/error.h"
#include "sql/functions/functions.h"
#include "sql/functions/like.h"
#include "sql/limits.h"
#include "sql/types/characters.h"

namespace ikada::sql {
namespace {

using enum Type;

void check_length(size_t bytes) { limit_bytes(bytes, kMaxTextBytes, "the value"); }

Value like(Arguments arguments, Pacer& pacer) {
  return matches_like(text_of(arguments[0]), text_of(arguments[1]), pacer);
}

Value like_in_any_case(Arguments arguments, Pacer& pacer) {
  return matches_like(lowercase(text_of(arguments[0])), lowercase(text_of(arguments[1])), pacer);
}

// Rewrites a pattern with an escape character of its own into one with the backslash.
Value like_escape(Arguments arguments, Type /*result*/) {
  const std::string& escape = text_of(arguments[1]);
  if (count_characters(escape) > 1) throw Error(state::kBadEscape, "invalid escape string");
  std::string pattern;
  for (std::string_view rest = text_of(arguments[0]); !rest.empty();) {
    if ((!escape.empty() && consume(rest, escape)) || rest.starts_with('\\')) pattern += '\\';
    pattern += consume_character(rest);
  }
  return pattern;
}

Value concatenate(Arguments arguments, Type /*result*/) {
  check_length(text_of(arguments[0]).size() + text_of(arguments[1]).size());
  return text_of(arguments[0]) + text_of(arguments[1]);
}

Value characters(Arguments arguments, Type /*result*/) {
  return static_cast<int64_t>(count_characters(text_of(arguments[0])));
}

Value octets(Arguments arguments, Type /*result*/) { return std::ssize(text_of(arguments[0])); }
Value lower(Arguments arguments, Type /*result*/) { return lowercase(text_of(arguments[0])); }
Value upper(Arguments arguments, Type /*result*/) { return uppercase(text_of(arguments[0])); }

Value substring(Arguments arguments, Type /*result*/) {
  std::string_view text = text_of(arguments[0]);
  const int64_t skipped = std::get<int64_t>(arguments[1]) - 1;
  if (arguments.size() > 2) {
    const int64_t length = std::get<int64_t>(arguments[2]);
    if (length < 0) throw Error(state::kSubstring, "negative substring length not allowed");
    text = first_characters(text, std::max<int64_t>(skipped + length, 0));
  }
  return std::string(text.substr(first_characters(text, std::max<int64_t>(skipped, 0)).size()));
}

Value trim_left(Arguments arguments, Type /*result*/) {
  std::string_view text = text_of(arguments[0]);
  consume_while(text, [](char c) { return c == ' '; });
  return std::string(text);
}

Value trim_right(Arguments arguments, Type /*result*/) {
  return std::string(Padded{text_of(arguments[0])}.trimmed());
}

Value trim(Arguments arguments, Type result) {
  const Value half = trim_left(arguments, result);
  return trim_right({&half, 1}, result);
}

Value repeat(Arguments arguments, Type /*result*/) {
  const std::string& text = text_of(arguments[0]);
  const size_t bytes = text.size() * std::max<int64_t>(std::get<int64_t>(arguments[1]), 0);
  check_length(bytes);
  std::string repeated;
  while (repeated.size() < bytes) repeated += text;
  return repeated;
}

}  // namespace

std::span<const Function> string_functions() {
  static const std::vector<Function> kAll{
      {"||", {kText, kText}, kText, concatenate},
      {"||", {kBytea, kBytea}, kBytea, concatenate},
      {"~~", {kText, kText}, kBool, nullptr, like},
      {"~~", {kChar, kText}, kBool, nullptr, like},
      {"~~", {kBytea, kBytea}, kBool, nullptr},
      {"~~*", {kText, kText}, kBool, nullptr, like_in_any_case},
      {"~~*", {kChar, kText}, kBool, nullptr, like_in_any_case},
      {"like_escape", {kText, kText}, kText, like_escape},
      {"length", {kText}, kInt4, characters},
      {"length", {kBytea}, kInt4, octets},
      {"char_length", {kText}, kInt4, characters},
      {"octet_length", {kText}, kInt4, octets},
      {"octet_length", {kChar}, kInt4, octets},
      {"octet_length", {kBytea}, kInt4, octets},
      {"lower", {kText}, kText, lower},
      {"upper", {kText}, kText, upper},
      {"substr", {kText, kInt4}, kText, substring},
      {"substr", {kText, kInt4, kInt4}, kText, substring},
      {"substring", {kText, kInt4}, kText, substring},
      {"substring", {kText, kInt4, kInt4}, kText, substring},
      {"substring", {kText, kText}, kText, nullptr},
      {"substring", {kText, kText, kText}, kText, nullptr},
      {"ltrim", {kText}, kText, trim_left},
      {"rtrim", {kText}, kText, trim_right},
      {"btrim", {kText}, kText, trim},
      {"repeat", {kText, kInt4}, kText, repeat},
  };
  return kAll;
}

}  // namespace ikada::sql
