// INSERT, UPDATE and DELETE. A statement must not see its own writes, so it writes nothing to a
// table until it has finished reading it.

#include "sql/executor/execution.h"
#include "sql/executor/table.h"

namespace ikada::sql {
namespace {

class Changes {
 public:
  Changes(Execution& execution, RowVisitor returned)
      : execution_(execution),
        statement_(execution.plan.statement),
        change_(*statement_.modification),
        returned_(returned),
        writer_(execution.transaction, *change_.relation),
        memory_(std::in_place, execution.bytes_held),
        streams_(change_.kind == Modification::Kind::kInsert &&
                 std::ranges::count(statement_.relations, change_.relation) == 1) {}

  void gather() {
    run_query(statement_.root, execution_, [&](Row& row) { return take(std::move(row)), true; });
  }

  // Returns how many rows have been changed in all.
  size_t write() {
    if (change_.kind == Modification::Kind::kInsert) insert();
    if (change_.kind == Modification::Kind::kUpdate) update();
    if (change_.kind == Modification::Kind::kDelete) erase();
    return count_;
  }

 private:
  void take(Row row) {
    const size_t bytes = footprint(row);
    memory_->add(bytes);
    batch_bytes_ += bytes;
    if (change_.kind != Modification::Kind::kInsert) {
      const auto old_end = row.begin() + 1 + std::ssize(change_.relation->columns());
      old_rows_.push_back(
          {text_of(row[0]), Row(std::move_iterator(row.begin() + 1), std::move_iterator(old_end))});
      row = Row(std::move_iterator(old_end), std::move_iterator(row.end()));
      execution_.transaction.expect_writes(change_.relation->as<Table>()->storage,
                                           old_rows_.size());
    }
    new_rows_.push_back(std::move(row));
    if (streams_ &&
        (new_rows_.size() == TableWriter::kBatchRows || batch_bytes_ >= TableWriter::kBatchBytes))
      insert();
  }

  void insert() {
    if (change_.on_conflict) {
      writer_.prefetch(new_rows_);
      for (const Row& row : new_rows_) upsert(row, *change_.on_conflict);
    } else {
      writer_.insert(new_rows_);
      for (const Row& row : new_rows_) report(row);
    }
    new_rows_.clear();
    batch_bytes_ = 0;
    memory_.emplace(execution_.bytes_held);
  }

  void upsert(const Row& row, const OnConflict& clause) {
    execution_.pacer.breathe();
    writer_.check_not_null(row);
    const std::optional<StoredRow> existing = writer_.find_conflict(row, clause.arbiters);
    if (!existing) return touch(writer_.insert({&row, 1}).front(), row);
    if (clause.new_row.empty()) return;
    if (touched_.contains(existing->locator))
      throw Error(state::kCardinality,
                  "ON CONFLICT DO UPDATE command cannot affect row a second time");
    load(existing->values, change_.first_slot);
    load(row, clause.excluded);
    if (clause.condition && !is_true(evaluate(*clause.condition, execution_))) return;
    const Row updated = evaluate_all(clause.new_row, execution_);
    touch(writer_.update({&*existing, 1}, {&updated, 1}).front(), updated);
  }

  void touch(const std::string& locator, const Row& row) {
    report(row);
    if (change_.on_conflict->new_row.empty()) return;
    execution_.caches.add(locator.size());
    touched_.insert(locator);
  }

  void update() {
    writer_.update(old_rows_, new_rows_);
    for (const Row& row : new_rows_) report(row);
  }

  void erase() {
    for (const StoredRow& row : old_rows_) {
      writer_.erase(row);
      report(row.values);
    }
  }

  void load(const Row& row, Slot first) {
    std::ranges::copy(row, std::span(execution_.slots).subspan(first).begin());
  }

  void report(const Row& row) {
    execution_.pacer.breathe();
    ++count_;
    if (change_.returning.empty()) return;
    load(row, change_.first_slot);
    Row values = evaluate_all(change_.returning, execution_);
    returned_(values);
  }

  Execution& execution_;
  const BoundStatement& statement_;
  const Modification& change_;
  RowVisitor returned_;
  TableWriter writer_;
  std::optional<Reservation> memory_;
  bool streams_;  // it does not read the table, so it can write a batch at a time
  std::vector<StoredRow> old_rows_;
  std::vector<Row> new_rows_;
  std::set<std::string> touched_;
  size_t batch_bytes_ = 0;
  size_t count_ = 0;
};

}  // namespace

size_t run_modification(Execution& execution, RowVisitor returned) {
  Changes changes(execution, returned);
  changes.gather();
  return changes.write();
}

size_t run_copy_in(Execution& execution, absl::FunctionRef<bool()> fetch) {
  const auto ignore = [](Row&) { return true; };
  Changes changes(execution, ignore);
  while (fetch()) {
    execution.pacer.breathe();
    changes.gather();
  }
  return changes.write();
}

}  // namespace ikada::sql
