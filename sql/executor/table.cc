#include "sql/executor/table.h"

#include <utility>

#include "sql/limits.h"
#include "sql/types/encoding.h"
#include "sql/types/formats.h"

namespace ikada::sql {
namespace {

void append_columns(std::string& key, const Index& index, const Row& row) {
  for (const uint16_t column : index.columns) append_key(key, row[column]);
}

}  // namespace

std::string prefix_of(const Keys& keys, const Table& table, const Index* index) {
  return keys.data(index == nullptr || index->is_primary() ? table.storage : index->storage);
}

void read_row(const Table& table, Bytes stored, std::span<Value> row) {
  for (size_t column = decode_row(stored, row); column < table.columns.size(); ++column)
    row[column] = decode_value(table.columns[column].value_in_older_rows);
}

TableWriter::TableWriter(Transaction& transaction, const Relation& relation)
    : transaction_(transaction), name_(relation.name), table_(*relation.as<Table>()) {
  transaction.respect_fence(table_.storage);
}

std::string TableWriter::locator_of(const Row& row, const std::string* old_locator) {
  std::string locator;
  if (const Index* key = table_.primary_key()) {
    append_columns(locator, *key, row);
  } else if (old_locator != nullptr) {
    locator = *old_locator;
  } else {
    append_key(locator, transaction_.new_id());
  }
  return locator;
}

// Nothing if other rows may have the same values, as they may if one is null.
std::optional<std::string> TableWriter::unique_key(const Index& index, const Row& row) const {
  const auto is_missing = [&](uint16_t column) { return is_null(row[column]); };
  if (!index.is_unique() || std::ranges::any_of(index.columns, is_missing)) return {};
  std::string key = prefix_of(transaction_.keys(), table_, &index);
  append_columns(key, index, row);
  return key;
}

TableWriter::Entry TableWriter::entry_in(const Index& index, const Row& row,
                                         const std::string& locator) const {
  if (std::optional<std::string> key = unique_key(index, row))
    return {std::move(*key), locator, &index};
  std::string key = prefix_of(transaction_.keys(), table_, &index);
  append_columns(key, index, row);
  return {key + locator, locator};
}

std::vector<TableWriter::Entry> TableWriter::entries_of(const Row& row,
                                                        const std::string& locator) const {
  transaction_.store().pacer().breathe();
  std::vector<Entry> entries;
  entries.push_back(
      {prefix_of(transaction_.keys(), table_, nullptr) + locator, {}, table_.primary_key()});
  for (const Index& index : table_.indexes) {
    if (!index.is_primary()) entries.push_back(entry_in(index, row, locator));
  }
  for (Entry& entry : entries) entry.row = &row;
  return entries;
}

void TableWriter::add(Entry entry) {
  batch_bytes_ += sizeof entry + entry.key.size() + entry.value.size();
  batch_.push_back(std::move(entry));
  if (batch_bytes_ >= kBatchBytes) write_batch();
}

void TableWriter::write_batch() {
  std::vector<Entry> entries = std::exchange(batch_, {});
  batch_bytes_ = 0;
  std::vector<std::string> to_check;
  for (const Entry& entry : entries) {
    if (entry.unique != nullptr) to_check.push_back(entry.key);
  }
  transaction_.prefetch(std::move(to_check));

  const Row* checked = nullptr;
  for (Entry& entry : entries) {
    if (std::exchange(checked, entry.row) != entry.row) check_not_null(*entry.row);
    limit_bytes(entry.key.size(), kMaxKeyBytes, "the index entry");
    limit_bytes(entry.value.size(), kMaxValueBytes, "the row");
    if (entry.unique != nullptr && transaction_.get(entry.key)) duplicate(entry);
    transaction_.set(std::move(entry.key), std::move(entry.value));
  }
}

std::vector<std::string> TableWriter::insert(std::span<const Row> rows) {
  std::vector<std::string> locators;
  for (const Row& row : rows) {
    std::vector<Entry> entries = entries_of(row, locators.emplace_back(locator_of(row, nullptr)));
    entries.front().value = encode_row(row);
    for (Entry& entry : entries) add(std::move(entry));
  }
  write_batch();
  return locators;
}

std::vector<std::string> TableWriter::update(std::span<const StoredRow> old_rows,
                                             std::span<const Row> new_rows) {
  std::vector<std::string> locators;
  locators.reserve(old_rows.size());
  for (size_t i = 0; i < old_rows.size(); ++i)
    locators.push_back(locator_of(new_rows[i], &old_rows[i].locator));
  const auto for_each_pair = [&](auto visit) {
    for (size_t i = 0; i < old_rows.size(); ++i) {
      std::vector<Entry> before = entries_of(old_rows[i].values, old_rows[i].locator);
      std::vector<Entry> after = entries_of(new_rows[i], locators[i]);
      for (size_t at = 0; at < after.size(); ++at) visit(before[at], after[at], at == 0);
    }
  };
  for_each_pair([&](Entry& before, const Entry& after, bool /*is_row*/) {
    if (before.key != after.key) transaction_.set(std::move(before.key), std::nullopt);
  });
  for_each_pair([&](const Entry& before, Entry& after, bool is_row) {
    if (is_row) after.value = encode_row(*after.row);
    if (before.key == after.key) after.unique = nullptr;
    if (is_row || before.key != after.key || before.value != after.value) add(std::move(after));
  });
  write_batch();
  return locators;
}

void TableWriter::erase(const StoredRow& row) {
  for (Entry& entry : entries_of(row.values, row.locator))
    transaction_.set(std::move(entry.key), std::nullopt);
}

void TableWriter::add_to_index(const Index& index, std::span<const StoredRow> rows) {
  for (const StoredRow& row : rows) {
    Entry entry = entry_in(index, row.values, row.locator);
    entry.row = &row.values;
    add(std::move(entry));
  }
  write_batch();
}

void TableWriter::prefetch(std::span<const Row> rows) {
  std::vector<std::string> keys;
  for (const Row& row : rows) {
    for (const Index& index : table_.indexes) {
      if (std::optional<std::string> key = unique_key(index, row)) keys.push_back(std::move(*key));
    }
  }
  transaction_.prefetch(std::move(keys));
}

std::optional<StoredRow> TableWriter::find_conflict(const Row& row,
                                                    std::span<const Index* const> indexes) {
  const std::string prefix = prefix_of(transaction_.keys(), table_, nullptr);
  for (const Index* index : indexes) {
    const std::optional<std::string> key = unique_key(*index, row);
    const Content content = key ? transaction_.get(*key) : std::nullopt;
    if (!content) continue;
    StoredRow found{index->is_primary() ? key->substr(prefix.size()) : *content, Row(row.size())};
    read_row(table_, fetch_row(transaction_, prefix + found.locator), found.values);
    return found;
  }
  return {};
}

void TableWriter::check_not_null(const Row& row) const {
  for (size_t i = 0; i < row.size(); ++i) {
    if (!table_.columns[i].not_null || !is_null(row[i])) continue;
    throw Error(state::kNotNullViolation, "null value in column " +
                                              in_quotes(table_.columns[i].name) + " of relation " +
                                              in_quotes(name_) + " violates not-null constraint");
  }
}

void TableWriter::duplicate(const Entry& entry) const {
  std::string names;
  std::string values;
  for (const uint16_t position : entry.unique->columns) {
    const Column& column = table_.columns[position];
    const std::string separator = names.empty() ? "" : ", ";
    names += separator + column.name;
    values += separator + to_text((*entry.row)[position], column.type.id);
  }
  throw Error(state::kUniqueViolation,
              "duplicate key value violates unique constraint " + in_quotes(entry.unique->name),
              "Key (" + names + ")=(" + values + ") already exists.");
}

std::string fetch_row(Transaction& transaction, const std::string& key) {
  if (Content row = transaction.get(key)) return std::move(*row);
  if (transaction.reader().was_renewed())
    serialization_failure("a row has gone since it was found");
  throw Error(state::kDataCorrupted, "an index entry has no row");
}

}  // namespace ikada::sql
