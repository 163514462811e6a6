#pragma once

// The rows that psql expects from PostgreSQL's system tables, made from the catalog. All are text.
// They have only the columns that vary; psql_queries.cc says which is which.

#include "sql/commands/commands.h"

namespace ikada::sql {

using Rows = std::vector<Row>;

// The names are LIKE patterns.
struct Filter {
  std::string kinds = "rvi";  // pg_class's letters
  std::string name = "%";
  std::string schema = "%";
  std::optional<uint64_t> id;
};

Rows list_databases(const Filter& filter, Context& context);
Rows list_relations(const Filter& filter, Context& context);
Rows list_properties(const Filter& filter, Context& context);
Rows list_columns(const Filter& filter, Context& context);
Rows list_indexes_of_tables(const Filter& filter, Context& context);
Rows list_properties_of_indexes(const Filter& filter, Context& context);
Rows list_queries_of_views(const Filter& filter, Context& context);

}  // namespace ikada::sql
