#include "sql/parser/literals.h"

#include <charconv>

#include "sql/types/characters.h"

namespace ikada::sql {
namespace {

// Up to here a literal is an integer, whatever its sign.
constexpr size_t kMaxLiftedDigits = 9;

bool is_word_character(char c) {
  return is_digit(c) || c == '_' || (to_lower(c) >= 'a' && to_lower(c) <= 'z');
}

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(
      words, [&](std::string_view other) { return std::ranges::equal(word, other, {}, to_lower); });
}

// Takes a word or a number off the front.
bool lift_word(std::string_view& text, Shape& shape) {
  const std::string_view word = consume_while(text, is_word_character);
  if (!is_digit(word.front())) {
    shape.text += word;
    // After these, literals are positions, sizes, or part of what makes two expressions the same.
    return !is_one_of(word, {"order", "group", "distinct", "cast"});
  }
  int64_t value = 0;
  const bool padded = word.size() > 1 && word.starts_with('0');
  if (padded || word.size() > kMaxLiftedDigits || text.starts_with('.') ||
      shape.text.ends_with('.') ||
      std::from_chars(word.begin(), word.end(), value).ptr != word.end())
    return false;
  shape.literals.emplace_back(value);
  shape.text.append("$").append(std::to_string(shape.literals.size()));
  return true;
}

}  // namespace

std::optional<Shape> lift_literals(std::string_view text) {
  constexpr std::string_view kPlainCharacters = " \t\r\n(),.*+-/%=<>!";
  Shape shape{std::string(consume_while(text, is_space))};
  text = trim_spaces(text);
  if (text.ends_with(';')) text.remove_suffix(1);
  const std::string_view verb = consume_while(text, is_word_character);
  if (!is_one_of(verb, {"select", "insert", "update", "delete"})) return {};
  shape.text += verb;
  while (!text.empty()) {
    if (is_word_character(text.front())) {
      if (!lift_word(text, shape)) return {};
    } else if (!kPlainCharacters.contains(text.front()) || text.starts_with("--") ||
               text.starts_with("/*")) {
      return {};
    } else {
      shape.text += text.front();
      text.remove_prefix(1);
    }
  }
  return shape.literals.empty() ? std::nullopt : std::optional(std::move(shape));
}

int position_as_written(int position, std::string_view shape, const Row& literals) {
  if (position == 0) return 0;
  const auto lifted_before = std::ranges::count(shape.substr(0, position - 1), '$');
  const auto digits = [](int64_t number) {
    return static_cast<int>(std::to_string(number).size());
  };
  for (int64_t n = 1; n <= lifted_before; ++n)
    position += digits(std::get<int64_t>(literals[n - 1])) - digits(n) - 1;
  return position;
}

}  // namespace ikada::sql
