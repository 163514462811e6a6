#pragma once

// PostgreSQL's rules for converting between types, and for choosing an operator or a function.

#include "sql/binder/scope.h"

namespace ikada::sql {

// The cast must be possible. An unknown literal is read as that type, and an unknown parameter
// becomes one of it.
Expr convert(Binding& binding, Expr expr, const SizedType& to,
             Coercion coercion = Coercion::kImplicit);

// These throw an Error if it is not possible. `place` is for that error.
Expr convert_for(Binding& binding, Expr expr, Type to, std::string_view place);
Expr convert_for(Binding& binding, Expr expr, const Column& column);

// Makes text of what is still unknown.
void settle(Binding& binding, Expr& expr);

// The type that both convert to implicitly. If each converts to the other, the first.
std::optional<Type> common_type(Type first, Type second);

// Converts them all to the type that they have in common, and returns that.
SizedType unify(Binding& binding, std::span<Expr* const> exprs, std::string_view place);

std::optional<Comparison> comparison_named(std::string_view name);

// The type in which the two are compared.
Type comparison_type(Type left, std::string_view name, Type right);

Expr make_comparison(Binding& binding, std::string_view name, Expr left, Expr right);
Expr make_operator(Binding& binding, std::string_view name, Exprs operands);
Expr make_call(Binding& binding, std::string_view name, Exprs arguments);

[[noreturn]] void no_such_function(std::string_view name, const Exprs& arguments);

}  // namespace ikada::sql
