#pragma once

// Expressions whose names are resolved and whose types are known.

#include <algorithm>

#include "sql/functions/functions.h"
#include "sql/store/keys.h"
#include "sql/types/casts.h"

namespace ikada::sql {

// A running statement has one array of values, with a slot for each column of each FROM item and
// for each aggregate, at every depth. A subquery simply reads the slots of the queries around it.
using Slot = size_t;

// A position in BoundStatement::queries.
using QueryId = size_t;

struct Constant {
  Value value;

  bool operator==(const Constant&) const = default;
};

struct Parameter {
  size_t index = 0;

  bool operator==(const Parameter&) const = default;
};

struct SlotRef {
  Slot slot = 0;

  bool operator==(const SlotRef&) const = default;
};

struct NextValue {
  StorageId sequence = 0;

  bool operator==(const NextValue&) const = default;
};

enum class Comparison : uint8_t { kEqual, kNotEqual, kLess, kAtLeast, kGreater, kAtMost };

// Forms that may have a value even if an argument is null.
enum class Form : uint8_t {
  kAnd,
  kOr,
  kNot,
  kIsNull,
  kNotDistinct,
  kIn,    // the operand, then the list, which reads no slot
  kCase,  // a condition and a result for each branch, then the result for none
  kCoalesce,
  kGreatest,
  kLeast,
  kWith,     // evaluates its first argument once, for the second to use
  kSubject,  // the value that the nearest kWith holds
};

// What the session supplies.
enum class Ambient : uint8_t { kNow, kUser, kDatabase, kSchema, kVersion };

// The arguments are the operand, if it is kAny, and then the outer slots that the query reads.
struct Subquery {
  enum class Kind : uint8_t { kScalar, kExists, kAny };

  Kind kind = Kind::kScalar;
  QueryId query = 0;
  Comparison comparison = Comparison::kEqual;

  bool operator==(const Subquery&) const = default;
};

struct Expr {
  // A Coercion casts its argument to `type`.
  std::variant<Constant, Parameter, SlotRef, const Function*, Coercion, Comparison, Form, Ambient,
               Subquery, NextValue>
      op;
  SizedType type;
  std::vector<Expr> args;

  template <class Op>
  const Op* as() const {
    return std::get_if<Op>(&op);
  }
  bool is(Form form) const { return as<Form>() != nullptr && *as<Form>() == form; }

  // Whether it reads any slot that satisfies `wanted`.
  bool reads(const auto& wanted) const {
    if (const auto* ref = as<SlotRef>()) return wanted(ref->slot);
    for (const Expr& arg : args) {
      if (arg.reads(wanted)) return true;
    }
    return false;
  }
  bool reads_slots() const {
    return reads([](Slot) { return true; });
  }

  bool operator==(const Expr&) const = default;
};

using Exprs = std::vector<Expr>;

// A list in braces would copy each tree.
template <class... Items>
Exprs list_of(Items... items) {
  Exprs list;
  list.reserve(sizeof...(items));
  (list.push_back(std::move(items)), ...);
  return list;
}

inline Expr predicate(Form form, Exprs args) { return {form, {Type::kBool}, std::move(args)}; }
inline Expr negation(Expr operand) { return predicate(Form::kNot, list_of(std::move(operand))); }

inline Expr negated_if(bool negate, Expr operand) {
  if (negate) return negation(std::move(operand));
  return operand;
}

// What holds of two values if the comparison does not.
constexpr Comparison opposite(Comparison comparison) {
  return static_cast<Comparison>(static_cast<uint8_t>(comparison) ^ 1);
}

// What holds with the operands exchanged.
constexpr Comparison mirrored(Comparison comparison) {
  if (comparison < Comparison::kLess) return comparison;
  return static_cast<Comparison>(static_cast<uint8_t>(comparison) ^ 6);
}

static_assert(opposite(Comparison::kLess) == Comparison::kAtLeast &&
              mirrored(Comparison::kLess) == Comparison::kGreater &&
              mirrored(Comparison::kAtMost) == Comparison::kAtLeast);

}  // namespace ikada::sql
