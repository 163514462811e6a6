#pragma once

#include "sql/planner/plan.h"

namespace ikada::sql {

// The best way for an index to narrow the item by those conditions, which read only it and what
// comes before it. Nothing if no index helps.
std::optional<IndexPath> best_path(const FromItem& item, const Conditions& conditions);

// Higher for a path that is likely to find fewer rows, and 0 for none.
int rank_of(const std::optional<IndexPath>& path);

// Turns the step so that its rows come in the query's order, if an index can give that.
bool arrange_in_order(Step& step, const Query& query);
// The same for a query that wants only a min or a max.
bool arrange_extreme_first(Step& step, const Query& query);

inline bool reads_item(const Expr& expr, const FromItem& item) {
  return expr.reads([&](Slot slot) { return item.fills(slot); });
}

}  // namespace ikada::sql
