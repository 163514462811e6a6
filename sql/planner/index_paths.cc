#include "sql/planner/index_paths.h"

namespace ikada::sql {
namespace {

// Whether it is that slot's value, and so has the key that an index holds for it.
bool is_column(const Expr& expr, Slot slot) {
  if (expr.as<Coercion>() != nullptr)
    return is_relabelling(expr.args[0].type, expr.type) && is_column(expr.args[0], slot);
  return expr.as<SlotRef>() != nullptr && expr.as<SlotRef>()->slot == slot;
}

// What the conditions say of one column.
struct Restriction {
  const Expr* equal = nullptr;
  std::vector<const Expr*> one_of;
  Bound lower;
  Bound upper;

  void add(Comparison comparison, const Expr& value) {
    using enum Comparison;
    if (comparison == kEqual) equal = &value;
    if (comparison == kGreater || comparison == kAtLeast) lower = {&value, comparison == kAtLeast};
    if (comparison == kLess || comparison == kAtMost) upper = {&value, comparison == kAtMost};
  }
};

Restriction restriction_on(Slot slot, const FromItem& item, const Conditions& conditions) {
  Restriction restriction;
  for (const Expr* condition : conditions) {
    const Exprs& args = condition->args;
    if (const auto* comparison = condition->as<Comparison>()) {
      if (is_column(args[0], slot) && !reads_item(args[1], item))
        restriction.add(*comparison, args[1]);
      if (is_column(args[1], slot) && !reads_item(args[0], item))
        restriction.add(mirrored(*comparison), args[0]);
    } else if (condition->is(Form::kIn) && is_column(args[0], slot)) {
      restriction.one_of.clear();
      for (const Expr& value : std::span(args).subspan(1)) restriction.one_of.push_back(&value);
    }
  }
  return restriction;
}

IndexPath path_through(const Index& index, const FromItem& item, const Conditions& conditions) {
  IndexPath path{&index};
  for (const uint16_t column : index.columns) {
    Restriction restriction = restriction_on(item.slots[column], item, conditions);
    if (restriction.equal != nullptr) {
      path.equal.push_back(restriction.equal);
      continue;
    }
    path.one_of = std::move(restriction.one_of);
    if (path.one_of.empty())
      std::tie(path.lower, path.upper) = std::tie(restriction.lower, restriction.upper);
    break;
  }
  return path;
}

// An index has its nulls last, and can be read backwards.
bool gives_order(const IndexPath& path, const FromItem& item, const Query& query) {
  const std::span columns = std::span(path.index->columns).subspan(path.equal.size());
  const bool descending = query.order.front().ordering.descending;
  if (query.order.size() > columns.size()) return false;
  for (size_t i = 0; i < query.order.size(); ++i) {
    const SortKey& key = query.order[i];
    if (key.ordering != Ordering{descending, descending} ||
        !is_column(query.outputs[key.output], item.slots[columns[i]]))
      return false;
  }
  return true;
}

}  // namespace

int rank_of(const std::optional<IndexPath>& path) {
  constexpr int kSingleRows = 10'000;
  if (!path) return 0;
  const int bounds =
      (path->lower.value != nullptr ? 1 : 0) + (path->upper.value != nullptr ? 1 : 0);
  if (path->finds_single_rows()) return kSingleRows + (path->one_of.empty() ? 1 : 0);
  return 4 * static_cast<int>(path->equal.size()) + (path->one_of.empty() ? bounds : 3);
}

std::optional<IndexPath> best_path(const FromItem& item, const Conditions& conditions) {
  std::optional<IndexPath> best;
  if (item.table() == nullptr) return best;
  for (const Index& index : item.table()->indexes) {
    std::optional<IndexPath> path = path_through(index, item, conditions);
    if (rank_of(path) > rank_of(best)) best = std::move(path);
  }
  return best;
}

bool arrange_in_order(Step& step, const Query& query) {
  const FromItem& item = *step.item;
  if (query.order.empty() || query.grouped() || step.hashed || item.table() == nullptr)
    return false;
  // Reading a whole table through a secondary index pays only if a LIMIT ends it early.
  for (const Index& index : item.table()->indexes) {
    if (!step.path && (index.is_primary() || query.limit) && gives_order({&index}, item, query))
      step.path = {&index};
  }
  if (!step.path || !gives_order(*step.path, item, query)) return false;
  step.path->reverse = query.order.front().ordering.descending;
  return true;
}

}  // namespace ikada::sql
