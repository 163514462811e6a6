#include "sql/functions/like.h"

#include <cstring>
#include <optional>
#include <tuple>

#include "sql/types/characters.h"

namespace ikada::sql {
namespace {

constexpr size_t kStepsPerLookAtClock = 4096;

// Takes one character off each, if the text's is what the pattern's asks for.
bool consume_match(std::string_view& text, std::string_view& pattern) {
  if (consume(pattern, "_")) return !consume_character(text).empty();
  if (consume(pattern, "\\") && pattern.empty())
    throw Error(state::kBadEscape, "LIKE pattern must not end with escape character");
  return !pattern.empty() && consume(text, consume_character(pattern));
}

// Skips to where the text could match a pattern that follows a %, if there is such a place.
bool seek(std::string_view& text, std::string_view pattern) {
  const std::string_view plain =
      consume_while(pattern, [](char c) { return c != '%' && c != '_' && c != '\\'; });
  if (pattern.empty() && text.size() > plain.size()) text.remove_prefix(text.size() - plain.size());
  const void* place = memmem(text.data(), text.size(), plain.data(), plain.size());
  if (place != nullptr) text.remove_prefix(static_cast<const char*>(place) - text.data());
  return place != nullptr;
}

}  // namespace

// After a mismatch only the last % need take more characters, so there is no recursion.
bool matches_like(std::string_view text, std::string_view pattern, Pacer& pacer) {
  std::optional<std::pair<std::string_view, std::string_view>> after_wildcard;
  for (size_t steps = 1; !text.empty(); ++steps) {
    if (steps % kStepsPerLookAtClock == 0) pacer.share();
    if (!consume(pattern, "%")) {
      if (consume_match(text, pattern)) continue;
      if (!after_wildcard) return false;
      std::tie(text, pattern) = *after_wildcard;
      consume_character(text);
    }
    if (!seek(text, pattern)) return false;
    after_wildcard = {text, pattern};
  }
  return pattern.find_first_not_of('%') == std::string_view::npos;
}

}  // namespace ikada::sql
