// The name that a column of a result gets when it has no AS.

#include "sql/binder/clauses.h"

namespace ikada::sql {
namespace {

// A weak name gives way to that of an enclosing cast or CASE.
struct Heading {
  std::string name = "?column?";
  bool strong = false;
};

Heading heading_of(const Node* node);

Heading heading_or(const Node* node, std::string_view fallback) {
  Heading heading = node != nullptr ? heading_of(node) : Heading{};
  return heading.strong ? heading : Heading{std::string(fallback)};
}

Heading heading_of(const PgQuery__SubLink& link) {
  if (link.sub_link_type == PG_QUERY__SUB_LINK_TYPE__EXISTS_SUBLINK) return {"exists", true};
  const PgQuery__SelectStmt& select = *link.subselect->select_stmt;
  if (link.testexpr != nullptr || select.n_target_list == 0) return {};
  const PgQuery__ResTarget& first = *select.target_list[0]->res_target;
  return {*first.name != '\0' ? first.name : heading_of(first.val).name, true};
}

Heading last_of(Nodes names) {
  if (!is(names.back(), PG_QUERY__NODE__NODE_STRING)) return {};
  return {std::string(string_in(names.back())), true};
}

Heading heading_of(const Node* node) {
  switch (node->node_case) {
    case PG_QUERY__NODE__NODE_COLUMN_REF:
      return last_of({node->column_ref->fields, node->column_ref->n_fields});
    case PG_QUERY__NODE__NODE_FUNC_CALL:
      return last_of({node->func_call->funcname, node->func_call->n_funcname});
    case PG_QUERY__NODE__NODE_TYPE_CAST:
      return heading_or(node->type_cast->arg,
                        info(bind_type(node->type_cast->type_name).id).internal_name);
    case PG_QUERY__NODE__NODE_CASE_EXPR:
      return heading_or(node->case_expr->defresult, "case");
    case PG_QUERY__NODE__NODE_COALESCE_EXPR:
      return {"coalesce", true};
    case PG_QUERY__NODE__NODE_MIN_MAX_EXPR:
      return {node->min_max_expr->op == PG_QUERY__MIN_MAX_OP__IS_LEAST ? "least" : "greatest",
              true};
    case PG_QUERY__NODE__NODE_A_EXPR:
      return node->a_expr->kind == PG_QUERY__A__EXPR__KIND__AEXPR_NULLIF ? Heading{"nullif", true}
                                                                         : Heading{};
    case PG_QUERY__NODE__NODE_SQLVALUE_FUNCTION:
      return {name_of(*node->sqlvalue_function), true};
    case PG_QUERY__NODE__NODE_SUB_LINK:
      return heading_of(*node->sub_link);
    default:
      return {};
  }
}

}  // namespace

std::string heading_for(const Node* expression) { return heading_of(expression).name; }

}  // namespace ikada::sql
