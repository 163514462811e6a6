#pragma once

#include <variant>
#include <vector>

#include "sql/types/numeric.h"
#include "sql/types/type.h"

namespace ikada::sql {

using Null = std::monostate;

// A char(n), whose trailing spaces are shown but do not count in comparisons.
struct Padded {
  std::string text;

  std::string_view trimmed() const {
    return std::string_view(text).substr(0, text.find_last_not_of(' ') + 1);
  }
  bool operator==(const Padded&) const = default;
};

// All integers are int64_t, and so is a timestamp: microseconds since the year 2000 began. Text,
// varchar and bytea are std::string.
using Value = std::variant<Null, bool, int64_t, double, Numeric, std::string, Padded>;
using Row = std::vector<Value>;

inline bool is_null(const Value& value) { return std::holds_alternative<Null>(value); }
inline bool is_true(const Value& value) { return !is_null(value) && std::get<bool>(value); }

// The characters of a string of any type, or the bytes of a bytea.
inline const std::string& text_of(const Value& value) {
  const auto* padded = std::get_if<Padded>(&value);
  return padded != nullptr ? padded->text : std::get<std::string>(value);
}

// SQL's order of two values of one type, neither of them null.
std::weak_ordering compare(const Value& left, const Value& right);

// About how much memory it takes.
size_t footprint(const Value& value);
size_t footprint(const Row& row);

// A column of a result.
struct Field {
  std::string name;
  SizedType type;

  bool operator==(const Field&) const = default;
};

using Fields = std::vector<Field>;

}  // namespace ikada::sql
