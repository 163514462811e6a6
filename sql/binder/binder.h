#pragma once

// Turns parse trees into BoundStatements, by PostgreSQL's rules for names and types.

#include "sql/binder/statement.h"
#include "sql/limits.h"
#include "sql/parser/tree.h"

namespace ikada::sql {

class Catalog;

// `text` is what the node's locations refer to. Parameters that are missing from `declared`, or
// kUnknown there, are inferred.
BoundStatement bind_statement(const Node& node, std::string_view text, Catalog& catalog,
                              std::vector<Type> declared);

// An INSERT into those columns, or into all, of rows that arrive one by one as parameters.
BoundStatement bind_copy_in(const PgQuery__RangeVar* table, Nodes columns, Catalog& catalog);
BoundStatement bind_copy_out(const PgQuery__RangeVar* table, Nodes columns, Catalog& catalog);

// The expression is converted to the column's type, and can be evaluated without a row.
Expr bind_default(const Node& node, const Column& column, Catalog& catalog);
Expr default_of(const Column& column);

SizedType bind_type(const PgQuery__TypeName* name);

// These throw an Error if there is none.
RelationPtr find_relation(Catalog& catalog, const PgQuery__RangeVar* name);
RelationPtr find_table(Catalog& catalog, const PgQuery__RangeVar* name);
uint16_t find_column(const Table& table, std::string_view name);

[[noreturn]] void duplicate_column(std::string_view name);

}  // namespace ikada::sql
