#pragma once

#include <map>
#include <unordered_map>

#include "sql/executor/memory.h"
#include "sql/planner/plan.h"
#include "sql/store/transaction.h"

namespace ikada::sql {

// May change the row. Returns whether it wants more.
using RowVisitor = absl::FunctionRef<bool(Row&)>;
using AmbientSource = absl::FunctionRef<Value(Ambient)>;

// What a subquery came to: the one value of a scalar or an EXISTS, or the values for an ANY.
struct SubqueryResult {
  struct Less {
    bool operator()(const Value& left, const Value& right) const {
      return compare(left, right) < 0;
    }
  };

  Value value;
  std::set<Value, Less> values;
  bool has_null = false;
};

// The state of one run of a plan.
struct Execution {
  Execution(const Plan& to_run, Transaction& within, const Row& given, AmbientSource session)
      : plan(to_run),
        transaction(within),
        parameters(given),
        ambient(session),
        slots(to_run.statement.slot_is_read.size()) {}
  Execution(const Execution&) = delete;
  ~Execution() {
    for (auto& [id, sequence] : sequences) sequence.give_back(transaction.store());
  }

  const Plan& plan;
  Transaction& transaction;
  const Row& parameters;
  AmbientSource ambient;
  Row slots;
  const Value* subject = nullptr;
  std::map<StorageId, Counter> sequences;

  size_t bytes_held = 0;
  Reservation caches{bytes_held};
  std::map<const Step*, std::unordered_map<std::string, std::vector<Row>>> hashed_rows;
  std::map<QueryId, SubqueryResult> uncorrelated;
};

Value evaluate(const Expr& expr, Execution& execution);
Row evaluate_all(const Exprs& exprs, Execution& execution);

// Puts each row of the step's item into its slots, and calls `visit`. These return false if a
// visitor has.
bool scan_item(const Step& step, bool may_stop_early, Execution& execution,
               absl::FunctionRef<bool()> visit);

// Does the same for each combination of rows that passes the query's conditions.
bool run_joins(QueryId id, Execution& execution, absl::FunctionRef<bool()> visit);

void run_query(QueryId id, Execution& execution, RowVisitor visit);

// Gives `returned` the rows of RETURNING, and says how many rows it changed.
size_t run_modification(Execution& execution, RowVisitor returned);

// Runs an INSERT from bind_copy_in() once for each time that `fetch` renews the parameters.
size_t run_copy_in(Execution& execution, absl::FunctionRef<bool()> fetch);

// Only the slots that the statement reads are kept.
void save_slots(const FromItem& item, const Execution& execution, Row& saved);
void restore_slots(const FromItem& item, Execution& execution, std::span<const Value>& saved);

}  // namespace ikada::sql
