#pragma once

// The built-in operators and functions whose result depends on their arguments alone.

#include <span>

#include "sql/pacer.h"
#include "sql/types/value.h"

namespace ikada::sql {

constexpr size_t kMaxArguments = 3;
using Arguments = std::span<const Value>;

// One overload. It is called only if no argument is null; otherwise the result is null.
struct Function {
  std::string_view name;
  std::vector<Type> parameters;
  Type result;

  // It has one of these two, unless it is an overload of PostgreSQL's that is listed only so that
  // no other is taken for it. The second is for one that can take far longer than its input is.
  Value (*call)(Arguments arguments, Type result);
  Value (*call_with_pauses)(Arguments arguments, Pacer& pacer) = nullptr;
};

std::span<const Function> number_functions();
std::span<const Function> string_functions();

// Of two numbers of that type.
Value add(Arguments arguments, Type type);
Value divide(Arguments arguments, Type type);

}  // namespace ikada::sql
