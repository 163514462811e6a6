#include "sql/executor/execution.h"

namespace ikada::sql {
namespace {

using Visitor = absl::FunctionRef<bool()>;

class Pipeline {
 public:
  Pipeline(QueryId id, Execution& execution, Visitor visit)
      : plan_(execution.plan.queries[id]),
        may_stop_early_(execution.plan.statement.queries[id].limit &&
                        (plan_.presorted || execution.plan.statement.queries[id].order.empty())),
        execution_(execution),
        visit_(visit) {}

  bool run() { return !all_hold(plan_.gate) || run_from(0); }

 private:
  bool all_hold(const Conditions& conditions) const {
    return std::ranges::all_of(conditions, [&](const Expr* condition) {
      return is_true(evaluate(*condition, execution_));
    });
  }

  bool run_from(size_t position) {
    if (position == plan_.steps.size()) return visit_();
    const Step& step = plan_.steps[position];
    const auto go_on = [&] { return !all_hold(step.filter) || run_from(position + 1); };
    bool matched = false;
    const auto try_row = [&] {
      execution_.transaction.store().breathe();
      if (!all_hold(step.match)) return true;
      matched = true;
      return go_on();
    };
    if (!(step.hashed ? probe(step, try_row)
                      : scan_item(step, may_stop_early_, execution_, try_row)))
      return false;
    if (matched || !step.item->optional) return true;
    for (const Slot slot : step.item->slots) execution_.slots[slot] = {};
    return go_on();
  }

  // Nothing if a part is null, since that equals nothing.
  std::optional<std::string> key_of(const Step& step, const Expr* HashKey::* side) const {
    std::string key;
    for (const HashKey& part : step.keys) {
      const Value value = evaluate(*(part.*side), execution_);
      if (is_null(value)) return {};
      append_key(key, value);
    }
    return key;
  }

  void build(const Step& step) {
    auto& rows = execution_.hashed_rows[&step];
    scan_item(step, false, execution_, [&] {
      execution_.transaction.store().breathe();
      const auto key = all_hold(step.build_filter) ? key_of(step, &HashKey::own) : std::nullopt;
      if (!key) return true;
      Row& saved = rows[*key].emplace_back();
      save_slots(*step.item, execution_, saved);
      execution_.caches.add(key->size() + footprint(saved));
      return true;
    });
  }

  bool probe(const Step& step, Visitor try_row) {
    if (!execution_.hashed_rows.contains(&step)) build(step);
    const auto& rows = execution_.hashed_rows.at(&step);
    const std::optional<std::string> key =
        rows.empty() ? std::nullopt : key_of(step, &HashKey::probe);
    const auto bucket = key ? rows.find(*key) : rows.end();
    return bucket == rows.end() ||
           std::ranges::all_of(bucket->second, [&](std::span<const Value> saved) {
             restore_slots(*step.item, execution_, saved);
             return try_row();
           });
  }

  const QueryPlan& plan_;
  bool may_stop_early_;
  Execution& execution_;
  Visitor visit_;
};

}  // namespace

bool run_joins(QueryId id, Execution& execution, Visitor visit) {
  return Pipeline(id, execution, visit).run();
}

void save_slots(const FromItem& item, const Execution& execution, Row& saved) {
  for (const Slot slot : item.slots) {
    if (execution.plan.statement.slot_is_read[slot]) saved.push_back(execution.slots[slot]);
  }
}

void restore_slots(const FromItem& item, Execution& execution, std::span<const Value>& saved) {
  for (const Slot slot : item.slots) {
    if (!execution.plan.statement.slot_is_read[slot]) continue;
    execution.slots[slot] = saved.front();
    saved = saved.subspan(1);
  }
}

}  // namespace ikada::sql
