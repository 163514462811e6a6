#pragma once

// A SELECT, INSERT, UPDATE or DELETE as the binder leaves it: what to compute, but not how.

#include <deque>
#include <set>

#include "sql/binder/expression.h"
#include "sql/catalog/relation.h"
#include "sql/functions/aggregates.h"
#include "sql/types/encoding.h"

namespace ikada::sql {

// Its item has one slot more than it has columns, for the row's key.
struct TableRows {
  RelationPtr relation;
};

struct QueryRows {
  QueryId query = 0;
};

struct SeriesRows {
  Exprs bounds;  // first, last and step
};

struct ListedRows {
  std::vector<Exprs> rows;
};

struct FromItem {
  std::variant<TableRows, QueryRows, SeriesRows, ListedRows> rows;
  std::string alias;
  std::vector<Slot> slots;
  bool correlated = false;  // its rows depend on those of a query around it

  // The right side of a left join, with the conjuncts of its ON.
  bool optional = false;
  Exprs on;

  const Table* table() const {
    const auto* of_table = std::get_if<TableRows>(&rows);
    return of_table == nullptr ? nullptr : of_table->relation->as<Table>();
  }
  bool fills(Slot slot) const { return std::ranges::binary_search(slots, slot); }
};

// A tree of joins, flattened. `conditions` are the conjuncts of WHERE and of each inner join.
struct From {
  std::vector<FromItem> items;
  Exprs conditions;
};

struct Aggregate {
  AggregateKind kind = AggregateKind::kCount;
  Expr input;
  bool distinct = false;
  Slot slot = 0;
};

struct SortKey {
  size_t output = 0;
  Ordering ordering;
};

struct Query {
  From from;
  Exprs group_by;
  std::vector<Aggregate> aggregates;
  std::optional<Expr> having;
  Exprs outputs;  // those past `names` are only for sorting
  std::vector<std::string> names;
  bool distinct = false;
  std::vector<SortKey> order;
  std::optional<Expr> offset;
  std::optional<Expr> limit;
  std::set<Slot> outer_slots;

  bool grouped() const { return !group_by.empty() || !aggregates.empty() || having; }
};

struct OnConflict {
  std::vector<const Index*> arbiters;
  Exprs new_row;  // empty for DO NOTHING
  std::optional<Expr> condition;
  Slot excluded = 0;  // the first slot of the row that could not be inserted
};

// The statement's query gives whole rows to insert. To delete, it gives each row's key and columns,
// and to update, those and then the new columns.
struct Modification {
  enum class Kind : uint8_t { kInsert, kUpdate, kDelete };

  Kind kind = Kind::kInsert;
  RelationPtr relation;
  Slot first_slot = 0;  // where RETURNING and ON CONFLICT expect the table's row
  std::optional<OnConflict> on_conflict;
  Exprs returning;
};

struct BoundStatement {
  std::deque<Query> queries;
  QueryId root = 0;
  std::optional<Modification> modification;
  std::optional<Fields> fields;
  std::vector<Type> parameters;
  std::vector<bool> slot_is_read;
  std::vector<RelationPtr> relations;  // once for each mention, in views too
  size_t bytes = 0;                    // about how much memory it takes
};

}  // namespace ikada::sql
