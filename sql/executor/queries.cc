// What follows the joins: grouping, the select list, DISTINCT, ORDER BY, OFFSET and LIMIT.

#include <absl/container/btree_map.h>

#include "sql/executor/execution.h"
#include "sql/types/encoding.h"

namespace ikada::sql {
namespace {

std::string key_of(std::span<const Value> values) {
  std::string key;
  for (const Value& value : values) append_key(key, value);
  return key;
}

// One row stands for a group, since the query reads of it only what all its rows have in common.
struct Group {
  std::string first_row;
  std::vector<Accumulator> accumulators;
};

class QueryRun {
 public:
  QueryRun(QueryId id, Execution& execution, RowVisitor visit)
      : id_(id),
        query_(execution.plan.statement.queries[id]),
        plan_(execution.plan.queries[id]),
        execution_(execution),
        visit_(visit),
        memory_(execution.bytes_held) {}

  void run() {
    to_skip_ = count_from(query_.offset, state::kNegativeOffset, "OFFSET").value_or(0);
    to_give_ = count_from(query_.limit, state::kNegativeLimit, "LIMIT").value_or(INT64_MAX);
    if (to_give_ == 0) return;
    if (query_.grouped()) {
      run_groups();
    } else {
      run_joins(id_, execution_, [&] { return project(); });
    }
    give_sorted();

    // Or the last rows of all the subqueries would stay in memory.
    for (const FromItem& item : query_.from.items) {
      for (const Slot slot : item.slots) execution_.slots[slot] = {};
    }
    for (const Aggregate& aggregate : query_.aggregates) execution_.slots[aggregate.slot] = {};
  }

 private:
  std::optional<uint64_t> count_from(const std::optional<Expr>& expr, SqlState if_negative,
                                     std::string_view clause) const {
    const Value count = expr ? evaluate(*expr, execution_) : Value();
    if (is_null(count)) return {};
    if (std::get<int64_t>(count) < 0)
      throw Error(if_negative, std::string(clause) + " must not be negative");
    return std::get<int64_t>(count);
  }

  bool is_new(absl::btree_set<std::string>& seen, std::string key) {
    const auto [entry, added] = seen.insert(std::move(key));
    if (added) memory_.add(entry->capacity());
    return added;
  }

  Group& group_with(const std::string& key) {
    const auto [entry, added] = groups_.try_emplace(key);
    Group& group = entry->second;
    if (!added) return group;
    group.first_row = save_slots(plan_.read_slots, execution_);
    group.accumulators.reserve(query_.aggregates.size());
    for (const Aggregate& aggregate : query_.aggregates)
      group.accumulators.emplace_back(aggregate.kind, aggregate.input.type.id);
    memory_.add(key.size() + group.first_row.size() +
                group.accumulators.size() * sizeof(Accumulator));
    return group;
  }

  // Returns whether more rows could change the result.
  bool accumulate() {
    const std::string key = key_of(evaluate_all(query_.group_by, execution_));
    Group& group = group_with(key);
    for (size_t i = 0; i < query_.aggregates.size(); ++i) {
      Value value = evaluate(query_.aggregates[i].input, execution_);
      if (is_null(value)) continue;
      if (!query_.aggregates[i].distinct ||
          is_new(aggregated_, key + key_of(Row{static_cast<int64_t>(i), value})))
        feed(group.accumulators[i], std::move(value));
      if (plan_.first_value_decides) return false;
    }
    return true;
  }

  void feed(Accumulator& accumulator, Value value) {
    memory_.remove(accumulator.bytes());
    accumulator.take(std::move(value));
    memory_.add(accumulator.bytes());
  }

  void run_groups() {
    if (query_.group_by.empty()) group_with("");
    run_joins(id_, execution_, [&] { return accumulate(); });
    for (const auto& [key, group] : groups_) {
      restore_slots(plan_.read_slots, execution_, group.first_row);
      for (size_t i = 0; i < query_.aggregates.size(); ++i)
        execution_.slots[query_.aggregates[i].slot] = group.accumulators[i].result();
      execution_.pacer.breathe();
      if ((!query_.having || is_true(evaluate(*query_.having, execution_))) && !project()) break;
    }
  }

  bool project() {
    Row row = evaluate_all(query_.outputs, execution_);
    if (query_.distinct && !is_new(projected_, key_of(row))) return true;
    if (query_.order.empty() || plan_.presorted) return give(row);
    keep_sorted(row);
    return true;
  }

  // Keeps only the rows that can still be within the limit.
  void keep_sorted(const Row& row) {
    std::string key;
    for (const SortKey& part : query_.order) append_key(key, row[part.output], part.ordering);
    const auto bytes_of = [](const auto& entry) {
      return entry.first.capacity() + entry.second.capacity();
    };
    std::string values = encode_row(std::span(row).first(query_.names.size()));
    values.shrink_to_fit();
    memory_.add(bytes_of(*sorted_.emplace(std::move(key), std::move(values))));
    if (sorted_.size() <= to_skip_ + to_give_) return;
    memory_.remove(bytes_of(*sorted_.rbegin()));
    sorted_.erase(std::prev(sorted_.end()));
  }

  void give_sorted() {
    for (const auto& [key, values] : sorted_) {
      execution_.pacer.breathe();
      Row row(query_.names.size());
      decode_row(values, row);
      if (!give(row)) break;
    }
  }

  bool give(Row& row) {
    if (to_skip_ > 0) return --to_skip_, true;
    row.resize(query_.names.size());
    return visit_(row) && --to_give_ > 0;
  }

  QueryId id_;
  const Query& query_;
  const QueryPlan& plan_;
  Execution& execution_;
  RowVisitor visit_;
  Reservation memory_;
  uint64_t to_skip_ = 0;
  uint64_t to_give_ = 0;
  absl::btree_map<std::string, Group> groups_;
  absl::btree_set<std::string> aggregated_;  // for DISTINCT: group, position and value
  absl::btree_set<std::string> projected_;
  absl::btree_multimap<std::string, std::string> sorted_;
};

}  // namespace

void run_query(QueryId id, Execution& execution, RowVisitor visit) {
  QueryRun(id, execution, visit).run();
}

}  // namespace ikada::sql
