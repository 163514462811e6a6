#include <algorithm>
#include <cmath>

#include "sql/error.h"
#include "sql/functions/functions.h"
#include "sql/types/casts.h"

namespace ikada::sql {
namespace {

using enum Type;

// Wide enough for any one operation on two bigints.
using Wide = __int128;

constexpr int64_t kMaxRoundingPlaces = 2000;

int64_t narrow(Wide value, Type type) {
  if (value < INT64_MIN || value > INT64_MAX) out_of_range(type);
  return checked_integer(static_cast<int64_t>(value), type);
}

Value exactly(Arguments arguments, Type type, auto operation) {
  if (type == kNumeric)
    return operation(std::get<Numeric>(arguments[0]), std::get<Numeric>(arguments[1]));
  return narrow(operation(Wide{std::get<int64_t>(arguments[0])}, std::get<int64_t>(arguments[1])),
                type);
}

// `scales` is for operations that give zero from finite operands only if one of those is zero.
Value compute(Arguments arguments, Type type, auto operation, bool scales = false) {
  if (type != kFloat8) return exactly(arguments, type, operation);
  const double left = std::get<double>(arguments[0]);
  const double right = std::get<double>(arguments[1]);
  const double result = operation(left, right);
  if (std::isinf(left) || std::isinf(right)) return result;
  if (std::isinf(result)) throw Error(state::kOutOfRange, "value out of range: overflow");
  if (scales && result == 0 && left != 0 && right != 0)
    throw Error(state::kOutOfRange, "value out of range: underflow");
  return result;
}

Value zero_of(Type type) {
  if (type == kFloat8) return 0.0;
  return type == kNumeric ? Value(Numeric{}) : Value(int64_t{0});
}

void check_divisor(Arguments arguments, Type type) {
  const bool of_nan = type == kFloat8 && std::isnan(std::get<double>(arguments[0]));
  if (compare(arguments[1], zero_of(type)) == 0 && !of_nan)
    throw Error(state::kDivisionByZero, "division by zero");
}

Value subtract(Arguments arguments, Type type) { return compute(arguments, type, std::minus()); }

Value multiply(Arguments arguments, Type type) {
  return compute(arguments, type, std::multiplies(), true);
}

Value remainder(Arguments arguments, Type type) {
  check_divisor(arguments, type);
  return exactly(arguments, type, std::modulus());
}

Value identity(Arguments arguments, Type /*type*/) { return arguments[0]; }

Value negate(Arguments arguments, Type type) {
  if (type == kFloat8) return -std::get<double>(arguments[0]);
  if (type == kNumeric) return -std::get<Numeric>(arguments[0]);
  return narrow(-Wide{std::get<int64_t>(arguments[0])}, type);
}

Value absolute(Arguments arguments, Type type) {
  if (type == kFloat8) return std::abs(std::get<double>(arguments[0]));
  return compare(arguments[0], zero_of(type)) < 0 ? negate(arguments, type) : arguments[0];
}

Value round(Arguments arguments, Type type) {
  if (type == kFloat8) return std::rint(std::get<double>(arguments[0]));
  const int64_t places = arguments.size() > 1 ? std::get<int64_t>(arguments[1]) : 0;
  return std::get<Numeric>(arguments[0])
      .rounded(static_cast<int32_t>(std::clamp(places, -kMaxRoundingPlaces, kMaxRoundingPlaces)));
}

Value floor(Arguments arguments, Type type) {
  if (type == kFloat8) return std::floor(std::get<double>(arguments[0]));
  const auto& number = std::get<Numeric>(arguments[0]);
  const Numeric nearest = number.rounded(0);
  return compare(nearest, number) > 0 ? nearest - Numeric::from_integer(1) : nearest;
}

Value ceiling(Arguments arguments, Type type) {
  const Value negated = negate(arguments, type);
  const Value below = floor({&negated, 1}, type);
  return negate({&below, 1}, type);
}

std::vector<Function> all_overloads() {
  std::vector<Function> all{{"round", {kNumeric, kInt4}, kNumeric, round}};
  for (const Type type : {kInt2, kInt4, kInt8, kNumeric, kFloat8}) {
    const auto define = [&](std::string_view name, size_t arity, auto call) {
      all.push_back({name, std::vector(arity, type), type, call});
    };
    define("+", 2, add);
    define("-", 2, subtract);
    define("*", 2, multiply);
    define("/", 2, divide);
    define("+", 1, identity);
    define("-", 1, negate);
    define("abs", 1, absolute);
    if (type != kFloat8) {
      define("%", 2, remainder);
      define("mod", 2, remainder);
    }
    if (!is_integer(type)) {
      define("round", 1, round);
      define("floor", 1, floor);
      define("ceil", 1, ceiling);
      define("ceiling", 1, ceiling);
    }
  }
  return all;
}

}  // namespace

Value add(Arguments arguments, Type type) { return compute(arguments, type, std::plus()); }

Value divide(Arguments arguments, Type type) {
  check_divisor(arguments, type);
  return compute(arguments, type, std::divides(), true);
}

std::span<const Function> number_functions() {
  static const std::vector<Function> kAll = all_overloads();
  return kAll;
}

}  // namespace ikada::sql
