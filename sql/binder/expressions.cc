#include <charconv>

#include "sql/binder/clauses.h"
#include "sql/binder/typing.h"
#include "sql/limits.h"
#include "sql/types/formats.h"

namespace ikada::sql {
namespace {

using enum Type;

Expr bind_number(const std::string& text) {
  int64_t whole = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), whole);
  if (error != std::errc() || *end != '\0')
    return {Constant{from_text(text, kNumeric)}, {kNumeric}};
  return {Constant{whole}, {whole >= INT32_MIN && whole <= INT32_MAX ? kInt4 : kInt8}};
}

Expr bind_constant(const Node& node) {
  if (node.a_const->isnull != 0) return {};
  const std::string text = literal_text(node);
  if (node.a_const->val_case == PG_QUERY__A__CONST__VAL_SVAL) return {Constant{text}};
  if (node.a_const->val_case == PG_QUERY__A__CONST__VAL_BOOLVAL)
    return {Constant{from_text(text, kBool)}, {kBool}};
  return bind_number(text);
}

Expr bind_parameter(const PgQuery__ParamRef* node, Binding& binding) {
  const int number = open(node, {"number"}).number;
  if (number < 1 || static_cast<size_t>(number) > kMaxParameters)
    fail_at(node->location, state::kUndefinedParameter,
            "there is no parameter $" + std::to_string(number));
  const size_t index = number - 1;
  std::vector<Type>& types = binding.statement.parameters;
  types.resize(std::max(types.size(), index + 1));
  return {Parameter{index}, {types[index]}};
}

Expr bind_cast(const PgQuery__TypeCast* node, const Scope& scope) {
  const auto& cast = open(node, {"arg", "type_name"});
  const SizedType type = bind_type(cast.type_name);
  Expr operand = bind_expression(cast.arg, scope);
  if (!can_cast(operand.type.id, type.id, Coercion::kExplicit)) {
    fail_at(cast.location, state::kCannotCast,
            "cannot cast type " + name_of(operand.type.id) + " to " + name_of(type.id));
  }
  return convert(scope.binding, std::move(operand), type, Coercion::kExplicit);
}

Expr bind_logic(const PgQuery__BoolExpr* node, const Scope& scope) {
  const auto& logic = open(node, {"boolop", "args"});
  std::pair<Form, std::string_view> form{Form::kNot, "NOT"};
  if (logic.boolop == PG_QUERY__BOOL_EXPR_TYPE__AND_EXPR) form = {Form::kAnd, "AND"};
  if (logic.boolop == PG_QUERY__BOOL_EXPR_TYPE__OR_EXPR) form = {Form::kOr, "OR"};
  Exprs operands;
  for (const Node* arg : Nodes(logic.args, logic.n_args))
    operands.push_back(bind_condition(arg, scope, form.second));
  return predicate(form.first, std::move(operands));
}

Expr bind_null_test(const PgQuery__NullTest* node, const Scope& scope) {
  const auto& test = open(node, {"arg", "nulltesttype"});
  return negated_if(test.nulltesttype == PG_QUERY__NULL_TEST_TYPE__IS_NOT_NULL,
                    predicate(Form::kIsNull, list_of(bind_expression(test.arg, scope))));
}

// The tests come in pairs of IS and IS NOT: for TRUE, for FALSE and for UNKNOWN.
Expr bind_boolean_test(const PgQuery__BooleanTest* node, const Scope& scope) {
  const auto& test = open(node, {"arg", "booltesttype"});
  const int position = test.booltesttype - PG_QUERY__BOOL_TEST_TYPE__IS_TRUE;
  const Value wanted = position < 4 ? Value(position < 2) : Value();
  Expr same = predicate(Form::kNotDistinct, list_of(bind_condition(test.arg, scope, "IS"),
                                                    Expr{Constant{wanted}, {kBool}}));
  return negated_if(position % 2 == 1, std::move(same));
}

Expr bind_branches(const PgQuery__CaseExpr& node, const Expr* subject, const Scope& scope) {
  Exprs args;
  for (const Node* item : Nodes(node.args, node.n_args)) {
    const auto& branch = open(item->case_when, {"expr", "result"});
    args.push_back(subject == nullptr ? bind_condition(branch.expr, scope, "CASE/WHEN")
                                      : make_comparison(scope.binding, "=", *subject,
                                                        bind_expression(branch.expr, scope)));
    args.push_back(bind_expression(branch.result, scope));
  }
  args.push_back(node.defresult != nullptr ? bind_expression(node.defresult, scope) : Expr{});
  // ELSE has the first say in the type.
  std::vector<Expr*> results{&args.back()};
  for (size_t i = 1; i < args.size(); i += 2) results.push_back(&args[i]);
  const SizedType type = unify(scope.binding, results, "CASE");
  return {Form::kCase, type, std::move(args)};
}

Expr bind_case(const PgQuery__CaseExpr* node, const Scope& scope) {
  const auto& choice = open(node, {"arg", "args", "defresult"});
  if (choice.arg == nullptr) return bind_branches(choice, nullptr, scope);
  Expr operand = bind_expression(choice.arg, scope);
  settle(scope.binding, operand);
  return with_subject(std::move(operand),
                      [&](const Expr& subject) { return bind_branches(choice, &subject, scope); });
}

Expr bind_one_of(Form form, std::string_view name, Nodes nodes, const Scope& scope) {
  Exprs args;
  for (const Node* node : nodes) args.push_back(bind_expression(node, scope));
  std::vector<Expr*> all;
  for (Expr& arg : args) all.push_back(&arg);
  const SizedType type = unify(scope.binding, all, name);
  return {form, type, std::move(args)};
}

Expr bind_coalesce(const PgQuery__CoalesceExpr* node, const Scope& scope) {
  return bind_one_of(Form::kCoalesce, "COALESCE", {open(node, {"args"}).args, node->n_args}, scope);
}

Expr bind_extreme(const PgQuery__MinMaxExpr* node, const Scope& scope) {
  const bool least = open(node, {"op", "args"}).op == PG_QUERY__MIN_MAX_OP__IS_LEAST;
  return bind_one_of(least ? Form::kLeast : Form::kGreatest, least ? "LEAST" : "GREATEST",
                     {node->args, node->n_args}, scope);
}

Expr make_subquery(Subquery subquery, SizedType type, Exprs args, Binding& binding) {
  for (const Slot slot : binding.query(subquery.query).outer_slots) args.push_back({SlotRef{slot}});
  return {subquery, type, std::move(args)};
}

// x op ALL (...) is NOT (x opposite-op ANY (...)).
Expr bind_quantified(const PgQuery__SubLink& link, QueryId id, const Scope& scope) {
  const std::string_view name =
      link.n_oper_name == 0 ? "=" : builtin_name({link.oper_name, link.n_oper_name});
  const std::optional<Comparison> comparison = comparison_named(name);
  if (!comparison) unsupported("ANY or ALL with the operator " + std::string(name));
  Binding& binding = scope.binding;
  Expr operand = bind_expression(link.testexpr, scope);
  Query& query = binding.query(id);

  // The conversion must follow the subquery's own DISTINCT, ORDER BY and LIMIT.
  const SizedType type{comparison_type(operand.type.id, name, query.outputs[0].type.id)};
  const QueryId converted = binding.new_query();
  Query& wrapper = binding.query(converted);
  wrapper.outer_slots = query.outer_slots;
  const Exprs columns = add_item({.rows = QueryRows{id}, .correlated = !query.outer_slots.empty()},
                                 output_types(query), binding, wrapper.from);
  wrapper.outputs.push_back(convert(binding, scope.use(columns[0], scope), type));
  wrapper.names = query.names;

  const bool all = link.sub_link_type == PG_QUERY__SUB_LINK_TYPE__ALL_SUBLINK;
  Expr any =
      make_subquery({Subquery::Kind::kAny, converted, all ? opposite(*comparison) : *comparison},
                    {kBool}, list_of(convert(binding, std::move(operand), type)), binding);
  return negated_if(all, std::move(any));
}

Expr bind_sublink(const PgQuery__SubLink* node, const Scope& scope) {
  const auto& link = open(node, {"sub_link_type", "testexpr", "oper_name", "subselect"});
  if (is(link.testexpr, PG_QUERY__NODE__NODE_ROW_EXPR)) unsupported(*link.testexpr);
  if (!scope.allows_subqueries) unsupported("a subquery in " + std::string(scope.clause));
  if (link.sub_link_type == PG_QUERY__SUB_LINK_TYPE__ARRAY_SUBLINK) unsupported("an array");
  const QueryId id = bind_subquery(link.subselect, scope.binding, &scope);

  if (link.sub_link_type == PG_QUERY__SUB_LINK_TYPE__EXISTS_SUBLINK)
    return make_subquery({Subquery::Kind::kExists, id}, {kBool}, {}, scope.binding);
  const Query& query = scope.binding.query(id);
  if (query.names.size() != 1)
    fail_at(link.location, state::kSyntax, "subquery must return only one column");
  if (link.testexpr != nullptr) return bind_quantified(link, id, scope);

  return make_subquery({Subquery::Kind::kScalar, id}, query.outputs[0].type, {}, scope.binding);
}

void add_conjuncts(Expr condition, Exprs& conjuncts) {
  if (!condition.is(Form::kAnd)) return conjuncts.push_back(std::move(condition));
  for (Expr& part : condition.args) add_conjuncts(std::move(part), conjuncts);
}

}  // namespace

Expr bind_expression(const Node* node, const Scope& scope) {
  const Deeper deeper(scope.binding);
  switch (node->node_case) {
    case PG_QUERY__NODE__NODE_A_CONST:
      return scope.binding.counted(bind_constant(*node));
    case PG_QUERY__NODE__NODE_PARAM_REF:
      return bind_parameter(node->param_ref, scope.binding);
    case PG_QUERY__NODE__NODE_COLUMN_REF:
      return scope.resolve(node->column_ref);
    case PG_QUERY__NODE__NODE_TYPE_CAST:
      return bind_cast(node->type_cast, scope);
    case PG_QUERY__NODE__NODE_A_EXPR:
      return bind_operator(node->a_expr, scope);
    case PG_QUERY__NODE__NODE_BOOL_EXPR:
      return bind_logic(node->bool_expr, scope);
    case PG_QUERY__NODE__NODE_NULL_TEST:
      return bind_null_test(node->null_test, scope);
    case PG_QUERY__NODE__NODE_BOOLEAN_TEST:
      return bind_boolean_test(node->boolean_test, scope);
    case PG_QUERY__NODE__NODE_CASE_EXPR:
      return bind_case(node->case_expr, scope);
    case PG_QUERY__NODE__NODE_COALESCE_EXPR:
      return bind_coalesce(node->coalesce_expr, scope);
    case PG_QUERY__NODE__NODE_MIN_MAX_EXPR:
      return bind_extreme(node->min_max_expr, scope);
    case PG_QUERY__NODE__NODE_FUNC_CALL:
      return bind_call(node->func_call, scope);
    case PG_QUERY__NODE__NODE_SQLVALUE_FUNCTION:
      return bind_ambient(node->sqlvalue_function);
    case PG_QUERY__NODE__NODE_SUB_LINK:
      return bind_sublink(node->sub_link, scope);
    case PG_QUERY__NODE__NODE_SET_TO_DEFAULT:
      throw Error(state::kSyntax, "DEFAULT is not allowed in this context");
    default:
      unsupported(*node);
  }
}

Expr bind_condition(const Node* node, const Scope& scope, std::string_view place) {
  return convert_for(scope.binding, bind_expression(node, scope), kBool, place);
}

void bind_conjuncts(const Node* node, const Scope& scope, Exprs& conjuncts) {
  if (node != nullptr) add_conjuncts(bind_condition(node, scope, scope.clause), conjuncts);
}

}  // namespace ikada::sql
