#pragma once

#include <absl/container/btree_set.h>
#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <map>

#include "sql/executor/memory.h"
#include "sql/planner/plan.h"
#include "sql/store/transaction.h"

namespace ikada::sql {

// May change the row. Returns whether it wants more.
using RowVisitor = absl::FunctionRef<bool(Row&)>;
using AmbientSource = absl::FunctionRef<Value(Ambient)>;

// What a subquery came to: the one value of a scalar or an EXISTS, or the values for an ANY.
// Those of a long IN list are kept in the same way.
struct SubqueryResult {
  struct Less {
    bool operator()(const Value& left, const Value& right) const {
      return compare(left, right) < 0;
    }
  };

  Value value;
  absl::btree_set<Value, Less> values;
  bool has_null = false;
};

// Rows from save_slots(), by their keys.
using HashedRows = absl::flat_hash_map<std::string, absl::InlinedVector<std::string, 1>>;

// The state of one run of a plan.
struct Execution {
  Execution(const Plan& to_run, Transaction& within, const Row& given, AmbientSource session)
      : plan(to_run),
        transaction(within),
        pacer(within.store().pacer()),
        parameters(given),
        ambient(session),
        slots(to_run.statement.slot_is_read.size()) {}
  Execution(const Execution&) = delete;
  ~Execution() {
    for (auto& [id, sequence] : sequences) sequence.give_back(transaction.store());
  }

  const Plan& plan;
  Transaction& transaction;
  Pacer& pacer;
  const Row& parameters;
  AmbientSource ambient;
  Row slots;
  const Value* subject = nullptr;
  std::map<StorageId, Counter> sequences;

  size_t bytes_held = 0;
  Reservation caches{bytes_held};
  std::map<const Step*, HashedRows> hashed_rows;
  std::map<const Step*, Transaction::FirstPages> first_pages;
  std::map<const Expr*, SubqueryResult> computed_once;
};

Value evaluate(const Expr& expr, Execution& execution);
Row evaluate_all(const Exprs& exprs, Execution& execution);
// For the list of an IN, or a subquery that is not correlated.
const SubqueryResult& evaluate_once(const Expr& expr, Execution& execution);

// What scan_item() will read first, for each of several rows of the steps before it.
struct Lookups {
  std::vector<std::string> keys;
  std::vector<KeySpan> spans;
};

// The step's index path must have no list.
void add_lookup(const Step& step, Execution& execution, Lookups& lookups);
// In one round trip, or two through a secondary index.
void prefetch(const Step& step, Execution& execution, Lookups lookups, Reservation& memory);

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

std::string save_slots(std::span<const Slot> slots, const Execution& execution);
void restore_slots(std::span<const Slot> slots, Execution& execution, Bytes saved);

}  // namespace ikada::sql
