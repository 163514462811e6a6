#include "sql/binder/typing.h"

#include <array>

#include "sql/types/formats.h"

namespace ikada::sql {
namespace {

using enum Type;

constexpr int kImpossible = 1000;

void give_type(Binding& binding, Expr& expr, Type type) {
  if (const auto* parameter = expr.as<Parameter>()) {
    Type& inferred = binding.statement.parameters[parameter->index];
    if (inferred != kUnknown && inferred != type) {
      throw Error(state::kAmbiguousParameter, "inconsistent types deduced for parameter $" +
                                                  std::to_string(parameter->index + 1));
    }
    inferred = type;
  } else if (Value& value = std::get<Constant>(expr.op).value; !is_null(value)) {
    value = from_text(text_of(value), type);
  }
  expr.type = {type};
}

[[noreturn]] void no_such_operator(std::string_view left, std::string_view name, Type right) {
  throw Error(state::kUndefinedFunction, "operator does not exist: " + std::string(left) + ' ' +
                                             std::string(name) + ' ' + name_of(right));
}

// Lowest for what PostgreSQL prefers: no conversion, then one to text or to double precision.
int cost_of(Type from, Type to) {
  if (from == to) return 0;
  if (!can_cast(from, to, Coercion::kImplicit)) return kImpossible;
  if (to == kText) return 10;
  return to == kFloat8 ? 11 : 12;
}

struct Choice {
  const Function* function = nullptr;
  bool name_is_known = false;
};

Choice choose(std::string_view name, const Exprs& arguments) {
  Choice choice;
  int lowest = kImpossible;
  for (const auto functions : {number_functions(), string_functions()}) {
    for (const Function& function : functions) {
      if (function.name != name || function.parameters.size() != arguments.size()) continue;
      choice.name_is_known = true;
      int cost = 0;
      for (size_t i = 0; i < arguments.size(); ++i)
        cost += cost_of(arguments[i].type.id, function.parameters[i]);
      if (cost < lowest) std::tie(lowest, choice.function) = std::pair(cost, &function);
    }
  }
  return choice;
}

std::string signature(std::string_view name, const Exprs& arguments) {
  std::string types;
  for (const Expr& argument : arguments)
    types += (types.empty() ? "" : ", ") + name_of(argument.type.id);
  return std::string(name) + '(' + types + ')';
}

Expr apply(Binding& binding, const Function& function, Exprs arguments) {
  if (function.call == nullptr && function.call_with_pauses == nullptr)
    unsupported(signature(function.name, arguments));
  for (size_t i = 0; i < arguments.size(); ++i)
    arguments[i] = convert(binding, std::move(arguments[i]), {function.parameters[i]});
  return {&function, {function.result}, std::move(arguments)};
}

// Both sides of an arithmetic operator take the wider of their types.
void balance_numbers(Binding& binding, std::string_view name, Exprs& operands) {
  const Type left = operands.front().type.id;
  const Type right = operands.back().type.id;
  const Type widest = std::max(left, right);
  if (widest == kUnknown)
    throw Error(state::kAmbiguousFunction, "operator is not unique: " + std::string(name));
  if (widest == kTimestamp && !is_number(std::min(left, right)))
    unsupported("arithmetic on timestamps");
  if (!is_number(widest) || (widest == kFloat8 && (name == "%" || name == "mod"))) return;
  for (Expr& operand : operands) {
    if (operand.type.id != kBool) operand = convert(binding, std::move(operand), {widest});
  }
}

// Anything can be appended to a string, as text.
void spell_out(Binding& binding, Expr& operand, Type other) {
  const Type own = operand.type.id;
  if (is_string(other) || (other == kUnknown && own != kBytea))
    operand = convert(binding, std::move(operand), {kText}, Coercion::kExplicit);
}

}  // namespace

Expr convert(Binding& binding, Expr expr, const SizedType& to, Coercion coercion) {
  if (expr.type.id == kUnknown) give_type(binding, expr, to.id);
  expr = binding.counted(std::move(expr));
  if (expr.type == to || (expr.type.id == to.id && to.size < 0 && coercion != Coercion::kExplicit))
    return expr;
  return {coercion, to, list_of(std::move(expr))};
}

Expr convert_for(Binding& binding, Expr expr, Type to, std::string_view place) {
  if (can_cast(expr.type.id, to, Coercion::kAssignment))
    return convert(binding, std::move(expr), {to}, Coercion::kAssignment);
  throw Error(state::kTypeMismatch, "argument of " + std::string(place) + " must be type " +
                                        name_of(to) + ", not type " + name_of(expr.type.id));
}

Expr convert_for(Binding& binding, Expr expr, const Column& column) {
  if (can_cast(expr.type.id, column.type.id, Coercion::kAssignment))
    return convert(binding, std::move(expr), column.type, Coercion::kAssignment);
  throw Error(state::kTypeMismatch, "column " + in_quotes(column.name) + " is of type " +
                                        name_of(column.type.id) + " but expression is of type " +
                                        name_of(expr.type.id));
}

void settle(Binding& binding, Expr& expr) {
  if (expr.type.id == kUnknown) give_type(binding, expr, kText);
}

std::optional<Type> common_type(Type first, Type second) {
  if (can_cast(second, first, Coercion::kImplicit)) return first;
  return can_cast(first, second, Coercion::kImplicit) ? std::optional(second) : std::nullopt;
}

SizedType unify(Binding& binding, std::span<Expr* const> exprs, std::string_view place) {
  Type common = kUnknown;
  for (const Expr* expr : exprs) {
    const std::optional<Type> wider = common_type(common, expr->type.id);
    if (!wider) {
      throw Error(state::kTypeMismatch, std::string(place) + " types " + name_of(common) + " and " +
                                            name_of(expr->type.id) + " cannot be matched");
    }
    common = *wider;
  }
  const SizedType first = exprs.front()->type;
  const bool alike =
      std::ranges::all_of(exprs, [&](const Expr* expr) { return expr->type == first; });
  if (common == kUnknown) common = kText;
  for (Expr* expr : exprs) *expr = convert(binding, std::move(*expr), {common});
  return alike ? exprs.front()->type : SizedType{common};
}

std::optional<Comparison> comparison_named(std::string_view name) {
  constexpr std::array<std::string_view, 6> kNames{"=", "<>", "<", ">=", ">", "<="};
  const auto* found = std::ranges::find(kNames, name);
  if (found == kNames.end()) return {};
  return static_cast<Comparison>(found - kNames.begin());
}

Type comparison_type(Type left, std::string_view name, Type right) {
  const auto [low, high] = std::minmax(left, right);
  if (!can_cast(low, high, Coercion::kImplicit)) no_such_operator(name_of(left), name, right);
  return low == kText || high == kVarchar || high == kUnknown ? kText : high;
}

Expr make_comparison(Binding& binding, std::string_view name, Expr left, Expr right) {
  const SizedType type{comparison_type(left.type.id, name, right.type.id)};
  left = convert(binding, std::move(left), type);
  right = convert(binding, std::move(right), type);
  return {*comparison_named(name), {kBool}, list_of(std::move(left), std::move(right))};
}

Expr make_operator(Binding& binding, std::string_view name, Exprs operands) {
  if (operands.size() == 2 && comparison_named(name))
    return make_comparison(binding, name, std::move(operands[0]), std::move(operands[1]));
  if (name.starts_with("!~~"))
    return negation(make_operator(binding, name.substr(1), std::move(operands)));
  if (!choose(name, operands).name_is_known) unsupported("the operator " + std::string(name));
  const Type left = operands.front().type.id;
  const Type right = operands.back().type.id;
  if (name == "||") {
    spell_out(binding, operands[0], right);
    spell_out(binding, operands[1], left);
  } else if (name.size() == 1) {
    balance_numbers(binding, name, operands);
  }
  const Function* function = choose(name, operands).function;
  if (function == nullptr) no_such_operator(operands.size() == 2 ? name_of(left) : "", name, right);
  return apply(binding, *function, std::move(operands));
}

Expr make_call(Binding& binding, std::string_view name, Exprs arguments) {
  if (name == "mod" && arguments.size() == 2) balance_numbers(binding, name, arguments);
  const Choice choice = choose(name, arguments);
  if (!choice.name_is_known) unsupported("the function " + signature(name, arguments));
  if (choice.function == nullptr) no_such_function(name, arguments);
  return apply(binding, *choice.function, std::move(arguments));
}

void no_such_function(std::string_view name, const Exprs& arguments) {
  throw Error(state::kUndefinedFunction,
              "function " + signature(name, arguments) + " does not exist");
}

}  // namespace ikada::sql
