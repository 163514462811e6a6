#include "sql/types/numeric.h"

#include <boost/multiprecision/cpp_int.hpp>
#include <charconv>

#include "sql/error.h"
#include "sql/types/characters.h"

namespace ikada::sql {
namespace {

using Integer = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>,
                                              boost::multiprecision::et_off>;

constexpr int32_t kMaxMagnitude = 131'072;
constexpr int32_t kMaxScale = 16'383;
constexpr int32_t kMaxQuotientScale = 1000;
constexpr int32_t kQuotientDigits = 16;

void check_size(int64_t magnitude, int64_t scale) {
  if (magnitude > kMaxMagnitude || scale > kMaxScale)
    throw Error(state::kOutOfRange, "value overflows numeric format");
}

// The number `digits` / 10^scale.
Numeric make(std::string digits, int64_t scale, bool negative) {
  digits.erase(0, digits.find_first_not_of('0'));
  const bool zero = digits.empty();
  check_size(zero ? 0 : std::ssize(digits) - scale, scale);
  if (scale < 0 && !zero) digits.append(-scale, '0');
  return {std::move(digits), static_cast<int32_t>(std::max<int64_t>(scale, 0)), negative && !zero};
}

Numeric make(const Integer& units, int32_t scale) {
  return make(abs(units).str(), scale, units < 0);
}

// The number times 10^scale, where `scale` is no less than its own.
Integer units_of(const Numeric& number, int32_t scale) {
  if (number.digits.empty()) return 0;
  const Integer units(number.digits + std::string(scale - number.scale, '0'));
  return number.negative ? -units : units;
}

Numeric at_common_scale(const Numeric& left, const Numeric& right, auto operation) {
  const int32_t scale = std::max(left.scale, right.scale);
  return make(operation(units_of(left, scale), units_of(right, scale)), scale);
}

void increment(std::string& digits) {
  digits.insert(0, 1, '0');
  const size_t last = digits.find_last_not_of('9');
  ++digits[last];
  std::fill(digits.begin() + static_cast<ptrdiff_t>(last) + 1, digits.end(), '0');
}

// The position and the value of the first digit in base 10,000.
std::pair<int32_t, int> leading_group(const Numeric& number) {
  if (number.digits.empty()) return {0, 0};
  const int32_t weight = (number.magnitude() - 1) >> 2;
  std::string group = number.digits.substr(0, 4);
  group.resize(number.magnitude() - 4 * weight, '0');
  return {weight, std::stoi(group)};
}

// PostgreSQL guesses the quotient's size from the leading groups, and keeps 16 digits beyond it.
int32_t quotient_scale(const Numeric& left, const Numeric& right) {
  const auto [left_weight, left_group] = leading_group(left);
  const auto [right_weight, right_group] = leading_group(right);
  const int32_t weight = left_weight - right_weight - (left_group <= right_group ? 1 : 0);
  return std::min(std::max({kQuotientDigits - 4 * weight, left.scale, right.scale}),
                  kMaxQuotientScale);
}

bool consume_sign(std::string_view& text) { return !consume(text, "+") && consume(text, "-"); }

}  // namespace

Numeric Numeric::from_integer(int64_t value) { return *parse(std::to_string(value)); }

std::optional<Numeric> Numeric::parse(std::string_view text) {
  const bool minus = consume_sign(text);
  std::string all(consume_while(text, is_digit));
  const std::string_view fraction = consume(text, ".") ? consume_while(text, is_digit) : "";
  all += fraction;
  int64_t exponent = 0;
  if (consume(text, "e") || consume(text, "E")) {
    const int64_t sign = consume_sign(text) ? -1 : 1;
    const std::string_view power = consume_while(text, is_digit);
    if (power.empty()) return {};
    uint32_t size = UINT32_MAX;  // stays so if it is larger
    std::from_chars(power.begin(), power.end(), size);
    exponent = sign * size;
  }
  if (all.empty() || !text.empty()) return {};
  return make(std::move(all), std::ssize(fraction) - exponent, minus);
}

std::string Numeric::text() const {
  std::string text = std::string(std::max(1 - magnitude(), 0), '0') + digits;
  if (scale > 0) text.insert(text.size() - scale, 1, '.');
  return negative ? '-' + text : text;
}

Numeric Numeric::rounded(int32_t places) const {
  if (places >= scale) return make(digits + std::string(places - scale, '0'), places, negative);
  const int32_t kept = magnitude() + places;
  if (kept < 0) return make("", places, false);
  std::string head = digits.substr(0, kept);
  if (digits[kept] >= '5') increment(head);
  return make(std::move(head), places, negative);
}

std::optional<int64_t> Numeric::to_integer() const {
  const std::string whole = rounded(0).text();
  int64_t value = 0;
  if (std::from_chars(whole.data(), whole.data() + whole.size(), value).ec != std::errc())
    return {};
  return value;
}

std::string_view Numeric::significant_digits() const {
  return std::string_view(digits).substr(0, digits.find_last_not_of('0') + 1);
}

std::weak_ordering compare(const Numeric& left, const Numeric& right) {
  if (left.negative != right.negative) return right.negative <=> left.negative;
  const auto size = [](const Numeric& number) {
    return std::pair(number.digits.empty() ? INT32_MIN : number.magnitude(),
                     number.significant_digits());
  };
  return left.negative ? size(right) <=> size(left) : size(left) <=> size(right);
}

Numeric operator-(Numeric number) {
  number.negative = !number.negative && !number.digits.empty();
  return number;
}

Numeric operator+(const Numeric& left, const Numeric& right) {
  return at_common_scale(left, right, std::plus());
}

Numeric operator-(const Numeric& left, const Numeric& right) { return left + -right; }

Numeric operator%(const Numeric& left, const Numeric& right) {
  return at_common_scale(left, right, std::modulus());
}

Numeric operator*(const Numeric& left, const Numeric& right) {
  const Integer units = units_of(left, left.scale) * units_of(right, right.scale);
  const Numeric exact{units == 0 ? "" : abs(units).str(), left.scale + right.scale, units < 0};
  return exact.rounded(std::min(exact.scale, kMaxScale));
}

Numeric operator/(const Numeric& left, const Numeric& right) {
  const int32_t scale = quotient_scale(left, right);
  const int32_t common = std::max(left.scale, right.scale);
  // One place more than is kept decides the rounding.
  return make(units_of(left, common + scale + 1) / units_of(right, common), scale + 1)
      .rounded(scale);
}

}  // namespace ikada::sql
