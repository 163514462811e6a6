#pragma once

#include "sql/binder/binder.h"

namespace ikada::sql {

// The state of binding one statement.
struct Binding {
  Catalog& catalog;
  BoundStatement statement;
  const View* view = nullptr;  // the one whose definition is being bound
  size_t depth = 0;
  size_t sources = 0;

  void count_source();
  void count_bytes(size_t bytes);
  Expr counted(Expr expr);
  QueryId new_query();
  std::vector<Slot> new_slots(size_t count);
  Query& query(QueryId id) { return statement.queries[id]; }
};

// Counts one node of the statement, and one level of nesting for as long as it lives.
class Deeper {
 public:
  explicit Deeper(Binding& binding);
  Deeper(const Deeper&) = delete;
  ~Deeper() { --binding_.depth; }

 private:
  Binding& binding_;
};

struct NamedColumn {
  std::string table;
  std::string name;
  Expr value;
  bool needs_qualifying = false;  // USING has merged it with another
};

// What some FROM items offer.
struct Names {
  std::vector<std::string> tables;
  std::vector<NamedColumn> columns;

  // Throws an Error if both have a table of one name.
  void append(const Names& other);
};

Names names_of(const std::string& alias, std::span<const Column> columns, Slot first);

// The place where an expression stands.
struct Scope {
  Binding& binding;
  Query& query;
  const Names& names;
  const Scope* outer = nullptr;
  std::string_view clause;  // if aggregates are not allowed here, where that is
  bool allows_subqueries = true;

  Scope in(std::string_view other_clause) const {
    return {binding, query, names, outer, other_clause, allows_subqueries};
  }

  Expr resolve(const PgQuery__ColumnRef* reference) const;

  // The columns that * or TABLE.* stands for. Nothing if the node is neither.
  std::optional<std::vector<NamedColumn>> expand_star(const Node* node) const;

  // Notes that the statement reads a column of `owner`, which is this scope or one around it.
  Expr use(const Expr& column, const Scope& owner) const;
};

}  // namespace ikada::sql
