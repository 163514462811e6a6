#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>

namespace ikada::sql {

// An exact decimal number, whose results have the scale that PostgreSQL gives them.
struct Numeric {
  std::string digits;  // without the point and without leading zeros, so empty for zero
  int32_t scale = 0;   // how many places follow the point; never negative
  bool negative = false;

  static Numeric from_integer(int64_t value);
  static std::optional<Numeric> parse(std::string_view text);

  std::string text() const;

  // Halves go away from zero. Negative `places` round to tens, hundreds and so on.
  Numeric rounded(int32_t places) const;
  std::optional<int64_t> to_integer() const;

  // The power of ten that the number is just below.
  int32_t magnitude() const { return static_cast<int32_t>(digits.size()) - scale; }
  std::string_view significant_digits() const;

  // Of the representation: 1.0 differs from 1.00.
  bool operator==(const Numeric&) const = default;
  static auto fields(auto& self) { return std::tie(self.digits, self.scale, self.negative); }
};

std::weak_ordering compare(const Numeric& left, const Numeric& right);

// The divisors must not be zero.
Numeric operator-(Numeric number);
Numeric operator+(const Numeric& left, const Numeric& right);
Numeric operator-(const Numeric& left, const Numeric& right);
Numeric operator*(const Numeric& left, const Numeric& right);
Numeric operator/(const Numeric& left, const Numeric& right);
Numeric operator%(const Numeric& left, const Numeric& right);

}  // namespace ikada::sql
