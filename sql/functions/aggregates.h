#pragma once

#include "sql/types/value.h"

namespace ikada::sql {

enum class AggregateKind : uint8_t { kCount, kSum, kAvg, kMin, kMax, kBoolAnd, kBoolOr };

std::optional<AggregateKind> aggregate_named(std::string_view name);

// The type that its input is converted to, which is also that of the result, count's apart. Nothing
// if it takes no such input.
std::optional<Type> working_type(AggregateKind kind, Type input);

// The state of one aggregate for one group.
class Accumulator {
 public:
  Accumulator(AggregateKind kind, Type type) : kind_(kind), type_(type) {}

  // `value` is of the working type, and not null.
  void take(Value value);
  Value result() const;
  size_t bytes() const { return footprint(state_); }

 private:
  AggregateKind kind_;
  Type type_;
  int64_t count_ = 0;
  Value state_;
};

}  // namespace ikada::sql
