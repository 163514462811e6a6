#include "sql/binder/clauses.h"
#include "sql/binder/typing.h"

namespace ikada::sql {
namespace {

using enum Type;

Expr bind_between(Expr operand, Nodes bounds, const Scope& scope) {
  return with_subject(std::move(operand), [&](const Expr& subject) {
    Expr low = make_comparison(scope.binding, ">=", subject, bind_expression(bounds[0], scope));
    Expr high = make_comparison(scope.binding, "<=", subject, bind_expression(bounds[1], scope));
    return predicate(Form::kAnd, list_of(std::move(low), std::move(high)));
  });
}

// The type that the operand and all the items convert to, if there is one.
std::optional<Type> shared_type(Type type, const Exprs& items) {
  for (const Expr& item : items) {
    const std::optional<Type> wider = common_type(type, item.type.id);
    if (!wider) return {};
    type = *wider;
  }
  return type == kUnknown ? kText : type;
}

Expr is_among(const Expr& subject, Exprs items, Type item_type, Binding& binding) {
  const SizedType type{comparison_type(subject.type.id, "=", item_type)};
  Exprs args = list_of(convert(binding, subject, type));
  for (Expr& item : items)
    args.push_back(convert(binding, convert(binding, std::move(item), {item_type}), type));
  return predicate(Form::kIn, std::move(args));
}

// As in PostgreSQL, several items that read no column take one type. Others are compared singly.
Expr bind_in(Expr operand, Nodes list, const Scope& scope) {
  Exprs fixed;
  Exprs single;
  for (const Node* node : list) {
    Expr item = bind_expression(node, scope);
    (item.reads_slots() ? single : fixed).push_back(std::move(item));
  }
  const std::optional<Type> type =
      fixed.size() > 1 ? shared_type(operand.type.id, fixed) : std::nullopt;
  if (type && single.empty()) return is_among(operand, std::move(fixed), *type, scope.binding);
  return with_subject(std::move(operand), [&](const Expr& subject) {
    Exprs tests;
    if (type) {
      tests.push_back(is_among(subject, std::move(fixed), *type, scope.binding));
    } else {
      std::ranges::move(fixed, std::back_inserter(single));
    }
    for (Expr& item : single)
      tests.push_back(make_comparison(scope.binding, "=", subject, std::move(item)));
    return tests.size() == 1 ? std::move(tests[0]) : predicate(Form::kOr, std::move(tests));
  });
}

Expr make_not_distinct(Expr left, Expr right, Binding& binding) {
  const Expr null;
  if (left == null || right == null)
    return predicate(Form::kIsNull, list_of(std::move(left == null ? right : left)));
  return predicate(Form::kNotDistinct,
                   make_comparison(binding, "=", std::move(left), std::move(right)).args);
}

Expr make_null_if(Expr left, Expr right, Binding& binding) {
  const Type compared = comparison_type(left.type.id, "=", right.type.id);
  if (!is_integer(left.type.id) || !is_integer(compared))
    left = convert(binding, std::move(left), {compared});
  return with_subject(std::move(left), [&](const Expr& subject) {
    Expr equal = make_comparison(binding, "=", subject, std::move(right));
    return Expr{Form::kCase, subject.type,
                list_of(std::move(equal), Expr{Constant{}, subject.type}, subject)};
  });
}

}  // namespace

Expr bind_operator(const PgQuery__AExpr* node, const Scope& scope) {
  const auto& op = open(node, {"kind", "name", "lexpr", "rexpr"});
  const std::string_view name = builtin_name({op.name, op.n_name});
  const auto right = [&] { return bind_expression(op.rexpr, scope); };
  if (op.lexpr == nullptr) return make_operator(scope.binding, name, list_of(right()));
  Expr left = bind_expression(op.lexpr, scope);
  switch (op.kind) {
    case PG_QUERY__A__EXPR__KIND__AEXPR_OP:
    case PG_QUERY__A__EXPR__KIND__AEXPR_LIKE:
    case PG_QUERY__A__EXPR__KIND__AEXPR_ILIKE:
      return make_operator(scope.binding, name, list_of(std::move(left), right()));
    case PG_QUERY__A__EXPR__KIND__AEXPR_DISTINCT:
      return negation(make_not_distinct(std::move(left), right(), scope.binding));
    case PG_QUERY__A__EXPR__KIND__AEXPR_NOT_DISTINCT:
      return make_not_distinct(std::move(left), right(), scope.binding);
    case PG_QUERY__A__EXPR__KIND__AEXPR_NULLIF:
      return make_null_if(std::move(left), right(), scope.binding);
    case PG_QUERY__A__EXPR__KIND__AEXPR_IN:
      return negated_if(name == "<>", bind_in(std::move(left), items_in(op.rexpr), scope));
    case PG_QUERY__A__EXPR__KIND__AEXPR_BETWEEN:
    case PG_QUERY__A__EXPR__KIND__AEXPR_NOT_BETWEEN:
      return negated_if(name != "BETWEEN",
                        bind_between(std::move(left), items_in(op.rexpr), scope));
    case PG_QUERY__A__EXPR__KIND__AEXPR_OP_ANY:
    case PG_QUERY__A__EXPR__KIND__AEXPR_OP_ALL:
      unsupported("ANY or ALL over an array");
    default:
      unsupported(name.ends_with('~') ? "SIMILAR TO" : name);
  }
}

}  // namespace ikada::sql
