#include "sql/executor/execution.h"
#include "sql/types/encoding.h"

namespace ikada::sql {
namespace {

using Visitor = absl::FunctionRef<bool()>;

// A join through an index would cost a round trip for each row that reaches it. So rows wait there,
// and are looked up together. A batch is never larger than what has passed, in case no more is
// wanted.
struct Backlog {
  static constexpr size_t kMaxRows = 64;
  static constexpr size_t kMaxBytes = 64 * kKiB;

  std::vector<std::string> rows;  // from save_slots()
  Lookups lookups;
  size_t bytes = 0;
  size_t rows_passed = 0;

  bool is_full() const {
    return rows.size() >= std::min(rows_passed, kMaxRows) || bytes >= kMaxBytes;
  }
};

bool may_stop_early(const Query& query, const QueryPlan& plan) {
  return plan.first_value_decides || (query.limit && (plan.presorted || query.order.empty()));
}

class Pipeline {
 public:
  Pipeline(QueryId id, Execution& execution, Visitor visit)
      : plan_(execution.plan.queries[id]),
        may_stop_early_(may_stop_early(execution.plan.statement.queries[id], plan_)),
        execution_(execution),
        visit_(visit) {}

  bool run() {
    if (!all_hold(plan_.gate)) return true;
    if (!run_from(0)) return false;
    // Catching up may add the backlog of a later step.
    for (const auto& [position, backlog] : backlogs_) {
      if (!catch_up(position)) return false;
    }
    return true;
  }

 private:
  bool all_hold(const Conditions& conditions) const {
    return std::ranges::all_of(conditions, [&](const Expr* condition) {
      return is_true(evaluate(*condition, execution_));
    });
  }

  bool run_from(size_t position) {
    if (position == plan_.steps.size()) return visit_();
    const Step& step = plan_.steps[position];
    if (position == 0 || step.hashed || !step.path || !step.path->one_of.empty())
      return run_step(position);

    Backlog& backlog = backlogs_[position];
    backlog.bytes += backlog.rows.emplace_back(save_slots(step.earlier_slots, execution_)).size();
    add_lookup(step, execution_, backlog.lookups);
    return !backlog.is_full() || catch_up(position);
  }

  // It ends with the newest row, and so leaves the slots of the earlier steps as they were.
  bool catch_up(size_t position) {
    const Step& step = plan_.steps[position];
    Backlog& backlog = backlogs_.at(position);
    Backlog due =
        std::exchange(backlog, {.rows_passed = backlog.rows_passed + backlog.rows.size()});
    Reservation memory(execution_.bytes_held);
    memory.add(due.bytes);
    if (due.rows.size() > 1) prefetch(step, execution_, std::move(due.lookups), memory);
    const bool wants_more = std::ranges::all_of(due.rows, [&](Bytes saved) {
      restore_slots(step.earlier_slots, execution_, saved);
      return run_step(position);
    });
    execution_.first_pages.erase(&step);
    return wants_more;
  }

  bool run_step(size_t position) {
    const Step& step = plan_.steps[position];
    const auto go_on = [&] { return !all_hold(step.filter) || run_from(position + 1); };
    bool matched = false;
    const auto try_row = [&] {
      execution_.pacer.breathe();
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
      execution_.pacer.breathe();
      const auto key = all_hold(step.build_filter) ? key_of(step, &HashKey::own) : std::nullopt;
      if (!key) return true;
      const std::string& saved = rows[*key].emplace_back(save_slots(step.own_slots, execution_));
      execution_.caches.add(key->capacity() + saved.capacity());
      return true;
    });
  }

  bool probe(const Step& step, Visitor try_row) {
    if (!execution_.hashed_rows.contains(&step)) build(step);
    const auto& rows = execution_.hashed_rows.at(&step);
    const std::optional<std::string> key =
        rows.empty() ? std::nullopt : key_of(step, &HashKey::probe);
    const auto bucket = key ? rows.find(*key) : rows.end();
    return bucket == rows.end() || std::ranges::all_of(bucket->second, [&](Bytes saved) {
             restore_slots(step.own_slots, execution_, saved);
             return try_row();
           });
  }

  const QueryPlan& plan_;
  bool may_stop_early_;
  Execution& execution_;
  Visitor visit_;
  std::map<size_t, Backlog> backlogs_;  // by the position of the step
};

}  // namespace

bool run_joins(QueryId id, Execution& execution, Visitor visit) {
  return Pipeline(id, execution, visit).run();
}

std::string save_slots(std::span<const Slot> slots, const Execution& execution) {
  std::string saved;
  for (const Slot slot : slots) append_value(saved, execution.slots[slot]);
  saved.shrink_to_fit();
  return saved;
}

void restore_slots(std::span<const Slot> slots, Execution& execution, Bytes saved) {
  for (const Slot slot : slots) execution.slots[slot] = consume_value(saved);
}

}  // namespace ikada::sql
