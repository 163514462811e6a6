#include <bitset>

#include "sql/limits.h"
#include "sql/planner/index_paths.h"

namespace ikada::sql {
namespace {

bool reads_only(const Expr& expr, const FromItem& item) {
  return !expr.reads([&](Slot slot) { return !item.fills(slot); });
}

std::optional<HashKey> as_hash_key(const Expr& condition, const FromItem& item) {
  if (condition.as<Comparison>() == nullptr || *condition.as<Comparison>() != Comparison::kEqual)
    return {};
  for (const size_t side : {0, 1}) {
    const Expr& own = condition.args[side];
    const Expr& probe = condition.args[1 - side];
    if (own.reads_slots() && reads_only(own, item) && !reads_item(probe, item))
      return HashKey{&own, &probe};
  }
  return {};
}

Step hashed(const Step& plain) {
  Step step{.item = plain.item, .hashed = true, .filter = plain.filter};
  for (const Expr* condition : plain.match) {
    if (reads_only(*condition, *step.item)) {
      step.build_filter.push_back(condition);
    } else if (const std::optional<HashKey> key = as_hash_key(*condition, *step.item)) {
      step.keys.push_back(*key);
    } else {
      step.match.push_back(condition);
    }
  }
  step.path = best_path(*step.item, step.build_filter);
  return step;
}

// For a step that runs once for each row of something else. It looks rows up in an index if that
// row narrows the search, and is read just once otherwise.
Step repeatable(Step plain) {
  if (plain.item->correlated) return plain;
  Step once = hashed(plain);
  const bool row_narrows = rank_of(plain.path) > rank_of(once.path);
  const bool by_equality = plain.path && std::ranges::any_of(plain.path->equal, &Expr::reads_slots);
  return row_narrows && (by_equality || once.keys.empty()) ? std::move(plain) : std::move(once);
}

// There are no statistics, so the order of joins goes by what each step has to narrow it.
class JoinOrder {
 public:
  JoinOrder(const Query& query, Pacer& pacer) : query_(query), pacer_(pacer) {
    for (const FromItem& item : query.from.items) unplaced_ |= only(item);
    for (const Expr& condition : query.from.conditions)
      pending_.push_back({&condition, items_read_by(condition)});
  }

  QueryPlan plan() {
    QueryPlan plan{ready_with({})};
    settle({});
    while (unplaced_.any()) {
      plan.steps.push_back(best_step(!plan.steps.empty() || !query_.outer_slots.empty()));
      settle(only(*plan.steps.back().item));
    }
    plan.presorted = !plan.steps.empty() && arrange_in_order(plan.steps.front(), query_);
    plan.first_value_decides =
        plan.steps.size() == 1 && arrange_extreme_first(plan.steps.front(), query_);
    return plan;
  }

 private:
  using Items = std::bitset<kMaxJoinedTables>;

  struct Pending {
    const Expr* condition;
    Items needs;
  };

  Items only(const FromItem& item) const { return Items().set(&item - query_.from.items.data()); }

  Items items_read_by(const Expr& expr) const {
    pacer_.breathe();
    Items items;
    for (const FromItem& item : query_.from.items) {
      if (reads_item(expr, item)) items |= only(item);
    }
    return items;
  }

  bool is_ready(Items needs, Items next) const { return (needs & unplaced_ & ~next).none(); }

  Conditions ready_with(Items next) const {
    Conditions ready;
    for (const auto& [condition, needs] : pending_) {
      if (is_ready(needs, next)) ready.push_back(condition);
    }
    return ready;
  }

  void settle(Items placed) {
    unplaced_ &= ~placed;
    std::erase_if(pending_, [&](const Pending& pending) { return is_ready(pending.needs, {}); });
  }

  // Nothing while its ON needs an item that is not placed yet.
  std::optional<Step> step_for(const FromItem& item) const {
    Step step{&item};
    (item.optional ? step.filter : step.match) = ready_with(only(item));
    for (const Expr& condition : item.on) {
      if (!is_ready(items_read_by(condition), only(item))) return {};
      step.match.push_back(&condition);
    }
    step.path = best_path(item, step.match);
    return step;
  }

  // Anything is better than to multiply the rows by an item that nothing ties to them.
  Step best_step(bool repeats) const {
    std::optional<Step> best;
    std::pair<bool, int> best_merit;
    for (const FromItem& item : query_.from.items) {
      pacer_.breathe();
      std::optional<Step> step = (unplaced_ & only(item)).any() ? step_for(item) : std::nullopt;
      if (!step) continue;
      const bool tied = std::ranges::any_of(
          step->match, [&](const Expr* condition) { return !reads_only(*condition, item); });
      const std::pair merit(tied, rank_of(step->path));
      if (!best || merit > best_merit)
        std::tie(best, best_merit) = std::pair(std::move(step), merit);
    }
    return repeats ? repeatable(std::move(*best)) : std::move(*best);
  }

  const Query& query_;
  Pacer& pacer_;
  Items unplaced_;
  std::vector<Pending> pending_;
};

void list_read_slots(QueryPlan& plan, const BoundStatement& statement) {
  std::vector<size_t> starts{0};
  for (const Step& step : plan.steps) {
    std::ranges::copy_if(step.item->slots, std::back_inserter(plan.read_slots),
                         [&](Slot slot) { return statement.slot_is_read[slot]; });
    starts.push_back(plan.read_slots.size());
  }
  const std::span<const Slot> all = plan.read_slots;
  for (size_t i = 0; i < plan.steps.size(); ++i) {
    plan.steps[i].earlier_slots = all.first(starts[i]);
    plan.steps[i].own_slots = all.subspan(starts[i], starts[i + 1] - starts[i]);
  }
}

}  // namespace

Plan::Plan(BoundStatement bound, Pacer& pacer) : statement(std::move(bound)) {
  for (const Query& query : statement.queries) queries.push_back(JoinOrder(query, pacer).plan());
  for (QueryPlan& plan : queries) list_read_slots(plan, statement);
}

}  // namespace ikada::sql
