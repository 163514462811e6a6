#pragma once

// The rows that psql expects from PostgreSQL's system tables, made from the catalog. All are text.

#include "sql/commands/commands.h"

namespace ikada::sql {

using Rows = std::vector<Row>;

// The names are LIKE patterns.
struct RelationFilter {
  std::string kinds = "rvi";  // pg_class's letters
  std::string name = "%";
  std::string schema = "%";
};

Rows list_relations(const RelationFilter& filter, bool with_table, Context& context);
Rows list_relation_ids(const RelationFilter& filter, Context& context);
Rows list_databases(Context& context);

Rows list_properties(const Relation& relation);
Rows list_columns(const Relation& relation);
Rows list_indexes(const Relation& relation);

}  // namespace ikada::sql
