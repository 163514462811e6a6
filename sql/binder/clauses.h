#pragma once

// The parts of the binder, which call each other as the grammar nests.

#include "sql/binder/scope.h"

namespace ikada::sql {

Expr bind_expression(const Node* node, const Scope& scope);
Expr bind_condition(const Node* node, const Scope& scope, std::string_view place);

// Adds the conjuncts of a condition, if there is one.
void bind_conjuncts(const Node* node, const Scope& scope, Exprs& conjuncts);

// Operators, and the forms that are written like them: IN, BETWEEN, LIKE, NULLIF and so on.
Expr bind_operator(const PgQuery__AExpr* node, const Scope& scope);

// Calls `body` with something that stands for `subject` and is cheap to repeat.
Expr with_subject(Expr subject, auto body) {
  if (subject.args.empty() && subject.as<Subquery>() == nullptr) return body(subject);
  Expr result = body(Expr{Form::kSubject, subject.type});
  const SizedType type = result.type;
  return {Form::kWith, type, list_of(std::move(subject), std::move(result))};
}

Expr bind_call(const PgQuery__FuncCall* node, const Scope& scope);
Expr bind_ambient(const PgQuery__SQLValueFunction* node);
std::string name_of(const PgQuery__SQLValueFunction& node);

// Fills the query's FROM, and returns the names that it offers.
Names bind_from(Nodes items, Binding& binding, Query& query, const Scope* outer);

// Adds a table that is already found.
Names add_table(const RelationPtr& relation, const PgQuery__Alias* alias, Binding& binding,
                From& from);

// Adds an item, and returns its columns, which have those types.
Exprs add_item(FromItem item, std::span<const SizedType> types, Binding& binding, From& from);

std::vector<SizedType> output_types(const Query& query);

// Leaves unknown outputs for the caller to convert. bind_subquery() makes text of them.
QueryId bind_select(const Node* node, Binding& binding, const Scope* outer);
QueryId bind_subquery(const Node* node, Binding& binding, const Scope* outer);

std::string heading_for(const Node* expression);

// A select list, or that of RETURNING.
void bind_targets(Nodes targets, const Scope& scope, Exprs& values,
                  std::vector<std::string>& names);

// The rows of a VALUES list, all of one length.
std::vector<Nodes> rows_of(const PgQuery__SelectStmt& values);

void bind_insert(const PgQuery__InsertStmt* node, std::string_view text, Binding& binding);
void bind_update(const PgQuery__UpdateStmt* node, Binding& binding);
void bind_delete(const PgQuery__DeleteStmt* node, Binding& binding);

Fields fields_of(std::span<const std::string> names, const Exprs& values);

}  // namespace ikada::sql
