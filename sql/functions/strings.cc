#include "sql/error.h"
#include "sql/functions/functions.h"
#include "sql/limits.h"
#include "sql/types/characters.h"

namespace ikada::sql {
namespace {

using enum Type;

// Other sessions wait while one value is matched.
constexpr size_t kMaxLikeSteps = 100'000'000;

void check_length(size_t bytes) {
  static_assert(kMaxTextBytes == 16 * kMiB);
  if (bytes > kMaxTextBytes)
    throw Error(state::kLimitExceeded, "the value would be longer than the limit of 16 MiB");
}

std::string_view consume_character(std::string_view& text) {
  const std::string_view character = first_characters(text, 1);
  text.remove_prefix(character.size());
  return character;
}

// Takes one character off each, if the text's is what the pattern's asks for.
bool consume_match(std::string_view& text, std::string_view& pattern) {
  if (consume(pattern, "_")) return !consume_character(text).empty();
  if (consume(pattern, "\\") && pattern.empty())
    throw Error(state::kBadEscape, "LIKE pattern must not end with escape character");
  return !pattern.empty() && consume(text, consume_character(pattern));
}

Value like(Arguments arguments, Type /*result*/) {
  return matches_like(text_of(arguments[0]), text_of(arguments[1]));
}

Value like_in_any_case(Arguments arguments, Type /*result*/) {
  return matches_like(lowercase(text_of(arguments[0])), lowercase(text_of(arguments[1])));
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

// After a mismatch only the last % need take one more character, so there is no recursion.
bool matches_like(std::string_view text, std::string_view pattern) {
  std::optional<std::pair<std::string_view, std::string_view>> after_wildcard;
  for (size_t steps = 0; !text.empty(); ++steps) {
    if (steps == kMaxLikeSteps)
      throw Error(state::kLimitExceeded, "the LIKE takes more than the limit of 100 million steps");
    if (consume(pattern, "%")) {
      after_wildcard = {text, pattern};
    } else if (!consume_match(text, pattern)) {
      if (!after_wildcard) return false;
      consume_character(after_wildcard->first);
      std::tie(text, pattern) = *after_wildcard;
    }
  }
  return pattern.find_first_not_of('%') == std::string_view::npos;
}

std::span<const Function> string_functions() {
  static const std::vector<Function> kAll{
      {"||", {kText, kText}, kText, concatenate},
      {"||", {kBytea, kBytea}, kBytea, concatenate},
      {"~~", {kText, kText}, kBool, like},
      {"~~", {kChar, kText}, kBool, like},
      {"~~", {kBytea, kBytea}, kBool, nullptr},
      {"~~*", {kText, kText}, kBool, like_in_any_case},
      {"~~*", {kChar, kText}, kBool, like_in_any_case},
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
