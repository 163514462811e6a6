#include "sql/executor/table.h"

#include <utility>

#include "sql/types/encoding.h"
#include "sql/types/formats.h"

namespace ikada::sql {
namespace {

void append_columns(std::string& key, const Index& index, const Row& row) {
  for (const uint16_t column : index.columns) append_key(key, row[column]);
}

void check_size(const std::string& key, const std::string& value) {
  static_assert(kMaxKeyBytes == 1 * kKiB && kMaxValueBytes == 1 * kMiB);
  if (key.size() > kMaxKeyBytes)
    throw Error(state::kLimitExceeded, "the index entry is longer than the limit of 1 KiB");
  if (value.size() > kMaxValueBytes)
    throw Error(state::kLimitExceeded, "the row is larger than the limit of 1 MiB");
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
  std::vector<Entry> entries;
  entries.push_back({prefix_of(transaction_.keys(), table_, nullptr) + locator, encode_row(row),
                     table_.primary_key()});
  for (const Index& index : table_.indexes) {
    if (!index.is_primary()) entries.push_back(entry_in(index, row, locator));
  }
  for (Entry& entry : entries) entry.row = &row;
  return entries;
}

void TableWriter::add(std::vector<Entry> entries) {
  std::vector<std::string> to_check;
  for (const Entry& entry : entries) {
    if (entry.unique != nullptr) to_check.push_back(entry.key);
  }
  transaction_.prefetch(std::move(to_check));
  const Row* checked = nullptr;
  for (Entry& entry : entries) {
    if (std::exchange(checked, entry.row) != entry.row) check_not_null(*entry.row);
    check_size(entry.key, entry.value);
    if (entry.unique != nullptr && transaction_.get(entry.key)) duplicate(entry);
    transaction_.set(std::move(entry.key), std::move(entry.value));
  }
}

std::vector<std::string> TableWriter::insert(std::span<const Row> rows) {
  std::vector<std::string> locators;
  std::vector<Entry> entries;
  for (const Row& row : rows) {
    for (Entry& entry : entries_of(row, locators.emplace_back(locator_of(row, nullptr))))
      entries.push_back(std::move(entry));
  }
  add(std::move(entries));
  return locators;
}

std::vector<std::string> TableWriter::update(std::span<const StoredRow> old_rows,
                                             std::span<const Row> new_rows) {
  std::vector<std::string> locators;
  std::vector<Entry> changed;
  for (size_t i = 0; i < old_rows.size(); ++i) {
    locators.push_back(locator_of(new_rows[i], &old_rows[i].locator));
    std::vector<Entry> before = entries_of(old_rows[i].values, old_rows[i].locator);
    std::vector<Entry> after = entries_of(new_rows[i], locators.back());
    for (size_t at = 0; at < after.size(); ++at) {
      const bool stays = before[at].key == after[at].key;
      if (stays) after[at].unique = nullptr;
      if (!stays) transaction_.set(std::move(before[at].key), std::nullopt);
      if (!stays || at == 0 || before[at].value != after[at].value)
        changed.push_back(std::move(after[at]));
    }
  }
  add(std::move(changed));
  return locators;
}

void TableWriter::erase(const StoredRow& row) {
  for (Entry& entry : entries_of(row.values, row.locator))
    transaction_.set(std::move(entry.key), std::nullopt);
}

void TableWriter::add_to_index(const Index& index, std::span<const StoredRow> rows) {
  std::vector<Entry> entries;
  for (const StoredRow& row : rows)
    entries.emplace_back(entry_in(index, row.values, row.locator)).row = &row.values;
  add(std::move(entries));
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
