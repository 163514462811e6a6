#pragma once

// How to compute a BoundStatement. A query is a pipeline of steps, one for each FROM item: for each
// row that comes out of a step, the next finds its matching rows.

#include "sql/binder/statement.h"
#include "sql/pacer.h"

namespace ikada::sql {

using Conditions = std::vector<const Expr*>;

struct Bound {
  const Expr* value = nullptr;
  bool inclusive = false;
};

// The part of an index that holds all the wanted rows. It may hold others too: every condition is
// still tested on each row.
struct IndexPath {
  const Index* index = nullptr;
  std::vector<const Expr*> equal;   // a value for each of its first columns
  std::vector<const Expr*> one_of;  // for the next column, either a list or bounds
  Bound lower;
  Bound upper;
  const Expr* among = nullptr;  // or else `first column IN (subquery)`, of use if that is short
  bool reverse = false;

  bool finds_single_rows() const {
    return index->is_unique_in(equal.size() + (one_of.empty() ? 0 : 1));
  }
};

struct HashKey {
  const Expr* own;
  const Expr* probe;
};

struct Step {
  const FromItem* item = nullptr;
  std::optional<IndexPath> path;

  // The item is read once for the whole statement, filtered, and kept in memory by these keys.
  bool hashed = false;
  std::vector<HashKey> keys;
  Conditions build_filter;

  Conditions match;   // make a row a match
  Conditions filter;  // tested after that, and on the nulls that stand in for no match

  // Parts of the query's `read_slots`: those of its item, and those of the steps before it.
  std::span<const Slot> own_slots;
  std::span<const Slot> earlier_slots;
};

struct QueryPlan {
  Conditions gate;  // those that read none of its items
  std::vector<Step> steps;
  std::vector<Slot> read_slots;  // those of its items that the statement reads, step by step
  bool presorted = false;
  bool first_value_decides = false;  // its one aggregate is a min or a max, and comes first
};

// It points into itself, and so stays where it was made.
struct Plan {
  Plan(BoundStatement bound, Pacer& pacer);
  Plan(const Plan&) = delete;

  BoundStatement statement;
  std::vector<QueryPlan> queries;
};

// The lines of EXPLAIN.
std::vector<std::string> explain(const Plan& plan);

}  // namespace ikada::sql
