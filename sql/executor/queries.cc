// What follows the joins: grouping, the select list, DISTINCT, ORDER BY, OFFSET and LIMIT.

#include <unordered_set>

#include "sql/executor/execution.h"

namespace ikada::sql {
namespace {

std::string key_of(std::span<const Value> values) {
  std::string key;
  for (const Value& value : values) append_key(key, value);
  return key;
}

// One row stands for a group, since the query reads of it only what all its rows have in common.
struct Group {
  Row first_row;
  std::vector<Accumulator> accumulators;
};

class QueryRun {
 public:
  QueryRun(QueryId id, Execution& execution, RowVisitor visit)
      : id_(id),
        query_(execution.plan.statement.queries[id]),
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
    for (auto& [key, row] : sorted_) {
      if (!give(row)) break;
    }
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

  bool is_new(std::unordered_set<std::string>& seen, std::string key) {
    const auto [entry, added] = seen.insert(std::move(key));
    if (added) memory_.add(entry->size());
    return added;
  }

  Group& group_with(const std::string& key) {
    const auto [entry, added] = groups_.try_emplace(key);
    Group& group = entry->second;
    if (!added) return group;
    for (const FromItem& item : query_.from.items) save_slots(item, execution_, group.first_row);
    for (const Aggregate& aggregate : query_.aggregates)
      group.accumulators.emplace_back(aggregate.kind, aggregate.input.type.id);
    memory_.add(key.size() + footprint(group.first_row) +
                group.accumulators.size() * sizeof(Accumulator));
    return group;
  }

  void accumulate() {
    const std::string key = key_of(evaluate_all(query_.group_by, execution_));
    Group& group = group_with(key);
    for (size_t i = 0; i < query_.aggregates.size(); ++i) {
      Value value = evaluate(query_.aggregates[i].input, execution_);
      if (is_null(value)) continue;
      if (!query_.aggregates[i].distinct ||
          is_new(aggregated_, key + key_of(Row{static_cast<int64_t>(i), value})))
        feed(group.accumulators[i], std::move(value));
    }
  }

  void feed(Accumulator& accumulator, Value value) {
    memory_.remove(accumulator.bytes());
    accumulator.take(std::move(value));
    memory_.add(accumulator.bytes());
  }

  void run_groups() {
    if (query_.group_by.empty()) group_with("");
    run_joins(id_, execution_, [&] { return accumulate(), true; });
    for (const auto& [key, group] : groups_) {
      std::span<const Value> saved = group.first_row;
      for (const FromItem& item : query_.from.items) restore_slots(item, execution_, saved);
      for (size_t i = 0; i < query_.aggregates.size(); ++i)
        execution_.slots[query_.aggregates[i].slot] = group.accumulators[i].result();
      execution_.transaction.store().breathe();
      if ((!query_.having || is_true(evaluate(*query_.having, execution_))) && !project()) break;
    }
  }

  bool project() {
    Row row = evaluate_all(query_.outputs, execution_);
    if (query_.distinct && !is_new(projected_, key_of(row))) return true;
    if (query_.order.empty() || execution_.plan.queries[id_].presorted) return give(row);
    keep_sorted(std::move(row));
    return true;
  }

  // Keeps only the rows that can still be within the limit.
  void keep_sorted(Row row) {
    std::string key;
    for (const SortKey& part : query_.order) append_key(key, row[part.output], part.ordering);
    const auto bytes_of = [](const auto& entry) {
      return entry.first.size() + footprint(entry.second);
    };
    memory_.add(bytes_of(*sorted_.emplace_hint(sorted_.end(), std::move(key), std::move(row))));
    if (sorted_.size() <= to_skip_ + to_give_) return;
    memory_.remove(bytes_of(*sorted_.rbegin()));
    sorted_.erase(std::prev(sorted_.end()));
  }

  bool give(Row& row) {
    if (to_skip_ > 0) return --to_skip_, true;
    row.resize(query_.names.size());
    return visit_(row) && --to_give_ > 0;
  }

  QueryId id_;
  const Query& query_;
  Execution& execution_;
  RowVisitor visit_;
  Reservation memory_;
  uint64_t to_skip_ = 0;
  uint64_t to_give_ = 0;
  std::map<std::string, Group> groups_;
  std::unordered_set<std::string>
      aggregated_;  // for DISTINCT aggregates: group, position and value
  std::unordered_set<std::string> projected_;
  std::multimap<std::string, Row> sorted_;
};

}  // namespace

void run_query(QueryId id, Execution& execution, RowVisitor visit) {
  QueryRun(id, execution, visit).run();
}

}  // namespace ikada::sql
