#pragma once

// A table's rows and indexes as keys. A row's key, without its storage's prefix, is called its
// locator: its primary key, or else a hidden id.

#include "base/limits.h"
#include "sql/catalog/relation.h"
#include "sql/store/transaction.h"
#include "sql/types/value.h"

namespace ikada::sql {

// Where the keys of that index start, or with none those of the rows.
std::string prefix_of(const Keys& keys, const Table& table, const Index* index);

// Fills a value for each column.
void read_row(const Table& table, Bytes stored, std::span<Value> row);

// For a key that an index has given.
std::string fetch_row(Transaction& transaction, const std::string& key);

struct StoredRow {
  std::string locator;
  Row values;
};

// Writes rows with their index entries, and enforces NOT NULL and UNIQUE. Calls that take many rows
// need one round trip for each batch.
class TableWriter {
 public:
  // A good amount for one call.
  static constexpr size_t kBatchRows = 1024;
  static constexpr size_t kBatchBytes = 1 * kMiB;

  TableWriter(Transaction& transaction, const Relation& relation);

  // This and update() return the new locators.
  std::vector<std::string> insert(std::span<const Row> rows);

  // Uniqueness is checked once all the old rows are gone.
  std::vector<std::string> update(std::span<const StoredRow> old_rows,
                                  std::span<const Row> new_rows);

  void erase(const StoredRow& row);

  // For rows that are in the table already, but not in that index.
  void add_to_index(const Index& index, std::span<const StoredRow> rows);

  void check_not_null(const Row& row) const;

  // The row that has the same values in one of those unique indexes. prefetch() prepares for it.
  std::optional<StoredRow> find_conflict(const Row& row, std::span<const Index* const> indexes);
  void prefetch(std::span<const Row> rows);

 private:
  struct Entry {
    std::string key;
    std::string value;
    const Index* unique = nullptr;  // the index by which the key must be new
    const Row* row = nullptr;
  };

  std::string locator_of(const Row& row, const std::string* old_locator);
  std::optional<std::string> unique_key(const Index& index, const Row& row) const;
  Entry entry_in(const Index& index, const Row& row, const std::string& locator) const;
  // The first is the row's own, still without its value.
  std::vector<Entry> entries_of(const Row& row, const std::string& locator) const;
  void add(Entry entry);
  void write_batch();
  [[noreturn]] void duplicate(const Entry& entry) const;

  Transaction& transaction_;
  const std::string& name_;
  const Table& table_;
  std::vector<Entry> batch_;
  size_t batch_bytes_ = 0;
};

}  // namespace ikada::sql
