#include "sql/functions/aggregates.h"

#include <array>

#include "sql/functions/functions.h"
#include "sql/types/casts.h"

namespace ikada::sql {

using enum AggregateKind;

std::optional<AggregateKind> aggregate_named(std::string_view name) {
  constexpr std::array<std::string_view, 7> kNames{"count", "sum",      "avg",    "min",
                                                   "max",   "bool_and", "bool_or"};
  for (size_t i = 0; i < kNames.size(); ++i) {
    if (kNames[i] == name) return static_cast<AggregateKind>(i);
  }
  return {};
}

std::optional<Type> working_type(AggregateKind kind, Type input) {
  const bool unknown = input == Type::kUnknown;
  if (kind == kSum || kind == kAvg) {
    if (!is_number(input)) return {};
    return kind == kSum && input < Type::kInt8 ? Type::kInt8 : std::max(input, Type::kNumeric);
  }
  if (kind == kBoolAnd || kind == kBoolOr)
    return unknown || input == Type::kBool ? std::optional(Type::kBool) : std::nullopt;
  if (kind != kCount && (input == Type::kBool || input == Type::kBytea)) return {};
  return unknown || input == Type::kVarchar ? Type::kText : input;
}

void Accumulator::take(Value value) {
  ++count_;
  if (kind_ == kCount) return;
  const bool wants_least = kind_ == kMin || kind_ == kBoolAnd;
  if (count_ > 1 && (kind_ == kSum || kind_ == kAvg)) {
    state_ = add(std::array{std::move(state_), std::move(value)}, type_);
  } else if (count_ == 1 || (compare(value, state_) < 0) == wants_least) {
    state_ = std::move(value);
  }
}

Value Accumulator::result() const {
  if (kind_ == kCount) return count_;
  if (kind_ != kAvg || count_ == 0) return state_;
  return divide(std::array{state_, cast(count_, Type::kInt8, {type_}, Coercion::kImplicit)}, type_);
}

}  // namespace ikada::sql
