#include "sql/planner/index_paths.h"

#include <array>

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
  const Expr* among = nullptr;

  void add(Comparison comparison, const Expr& value) {
    using enum Comparison;
    if (comparison == kEqual) equal = &value;
    if (comparison == kGreater || comparison == kAtLeast) lower = {&value, comparison == kAtLeast};
    if (comparison == kLess || comparison == kAtMost) upper = {&value, comparison == kAtMost};
  }
};

Restriction restriction_on(Slot slot, const FromItem& item, const Conditions& conditions);

// None unless each alternative gives the column one value.
std::vector<const Expr*> values_among(const Exprs& alternatives, Slot slot, const FromItem& item) {
  std::vector<const Expr*> values;
  for (const Expr& alternative : alternatives) {
    if (values.emplace_back(restriction_on(slot, item, {&alternative}).equal) == nullptr) return {};
  }
  return values;
}

bool is_in_uncorrelated_subquery(const Expr& condition) {
  const auto* subquery = condition.as<Subquery>();
  return subquery != nullptr && subquery->kind == Subquery::Kind::kAny &&
         subquery->comparison == Comparison::kEqual && condition.args.size() == 1;
}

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
    } else if (condition->is(Form::kOr) && restriction.one_of.empty()) {
      restriction.one_of = values_among(args, slot, item);
    } else if (is_in_uncorrelated_subquery(*condition) && is_column(args[0], slot)) {
      restriction.among = condition;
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
    if (rank_of(path) == 0) path.among = restriction.among;
    break;
  }
  return path;
}

struct OrderedBy {
  const Expr* value;
  Ordering ordering;
};

// An index has its nulls last, and can be read backwards.
bool gives_order(const IndexPath& path, const FromItem& item, std::span<const OrderedBy> order) {
  const std::span columns = std::span(path.index->columns).subspan(path.equal.size());
  const bool descending = order.front().ordering.descending;
  if (order.size() > columns.size()) return false;
  for (size_t i = 0; i < order.size(); ++i) {
    if (order[i].ordering != Ordering{descending, descending} ||
        !is_column(*order[i].value, item.slots[columns[i]]))
      return false;
  }
  return true;
}

// Reading a whole table through a secondary index pays only if that ends early.
bool arrange(Step& step, std::span<const OrderedBy> order, bool ends_early) {
  const FromItem& item = *step.item;
  if (step.hashed || item.table() == nullptr) return false;
  for (const Index& index : item.table()->indexes) {
    if (!step.path && (index.is_primary() || ends_early) && gives_order({&index}, item, order))
      step.path = {&index};
  }
  if (!step.path || !gives_order(*step.path, item, order)) return false;
  step.path->reverse = order.front().ordering.descending;
  return true;
}

}  // namespace

int rank_of(const std::optional<IndexPath>& path) {
  constexpr int kSingleRows = 10'000;
  if (!path) return 0;
  if (path->among != nullptr) return 1;
  const int bounds =
      (path->lower.value != nullptr ? 1 : 0) + (path->upper.value != nullptr ? 1 : 0);
  if (path->finds_single_rows()) return kSingleRows + (path->one_of.empty() ? 1 : 0);
  return 8 * static_cast<int>(path->equal.size()) + (path->one_of.empty() ? 2 * bounds : 6);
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
  if (query.order.empty() || query.grouped()) return false;
  std::vector<OrderedBy> order;
  order.reserve(query.order.size());
  for (const SortKey& key : query.order)
    order.push_back({&query.outputs[key.output], key.ordering});
  return arrange(step, order, query.limit.has_value());
}

bool arrange_extreme_first(Step& step, const Query& query) {
  if (!query.group_by.empty() || query.aggregates.size() != 1) return false;
  const Aggregate& aggregate = query.aggregates.front();
  const bool greatest = aggregate.kind == AggregateKind::kMax;
  if (!greatest && aggregate.kind != AggregateKind::kMin) return false;
  return arrange(step, std::array{OrderedBy{&aggregate.input, {greatest, greatest}}}, true);
}

}  // namespace ikada::sql
