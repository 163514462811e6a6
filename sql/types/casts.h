#pragma once

#include "sql/types/value.h"

namespace ikada::sql {

// Where a conversion takes place. Each allows what those before it allow.
enum class Coercion : uint8_t { kImplicit, kAssignment, kExplicit };

bool can_cast(Type from, Type to, Coercion coercion);

// Whether every value of `from` is, unchanged, the same value of `to`.
bool is_relabelling(const SizedType& from, const SizedType& to);

// A string that is too long is cut short by an explicit cast, and is an error in any other.
Value cast(Value value, Type from, const SizedType& to, Coercion coercion);

[[noreturn]] void out_of_range(Type type);
int64_t checked_integer(int64_t value, Type type);

}  // namespace ikada::sql
