#include "sql/commands/table_editor.h"

#include "sql/binder/binder.h"
#include "sql/types/characters.h"

namespace ikada::sql {
namespace {

std::string fitted(std::string stem, const std::string& suffix) {
  while (stem.size() + suffix.size() > kMaxNameBytes)
    stem.resize(first_characters(stem, count_characters(stem) - 1).size());
  return stem + suffix;
}

}  // namespace

TableEditor::TableEditor(Context& context, const std::string& name)
    : context_(context), is_new_(true) {
  const StorageId storage = context.transaction.create_storage();
  relation_ = {name, storage, Table{storage}};
  save();  // so that none of its indexes can take the name
}

void TableEditor::add_column(Column column) {
  if (table().find_column(column.name)) duplicate_column(column.name);
  limit_width(table().columns.size() + 1);
  if (column.default_kind == DefaultKind::kSerial) {
    if (!is_new_) unsupported("adding a serial column");
    column.sequence = context_.transaction.create_storage();
  }
  if (!is_new_ && column.not_null && is_null(decode_value(column.value_in_older_rows))) {
    scan(table(), [&](const std::vector<StoredRow>& rows) {
      if (!rows.empty())
        throw Error(state::kNotNullViolation,
                    "column " + in_quotes(column.name) + " contains null values");
    });
  }
  edit().columns.push_back(std::move(column));
}

std::string TableEditor::name_for(IndexKind kind, std::span<const std::string> columns) {
  std::string stem = relation_.name;
  std::string label = "_pkey";
  if (kind != IndexKind::kPrimaryKey) {
    for (const std::string& column : columns) stem += '_' + column;
    label = kind == IndexKind::kUniqueConstraint ? "_key" : "_idx";
  }
  std::string name = fitted(stem, label);
  for (int number = 1; context_.catalog.find(name); ++number)
    name = fitted(stem, label + std::to_string(number));
  return name;
}

void TableEditor::add_index(std::string name, IndexKind kind,
                            std::span<const std::string> columns) {
  Index index{name.empty() ? name_for(kind, columns) : std::move(name), kind};
  limit_count(columns.size(), kMaxIndexColumns, "columns in an index", state::kTooManyColumns);
  for (const std::string& column : columns) {
    index.columns.push_back(find_column(table(), column));
    if (index.is_constraint() && std::ranges::count(columns, column) > 1) duplicate_column(column);
  }
  if (index.is_primary() && table().primary_key() != nullptr)
    throw Error(state::kBadTableDefinition, "multiple primary keys for table " +
                                                in_quotes(relation_.name) + " are not allowed");
  claim_name(index.name, false, context_);
  Transaction& transaction = context_.transaction;
  context_.catalog.put(
      {index.name, static_cast<uint64_t>(transaction.new_id()), IndexOf{relation_.name}});
  if (index.is_primary()) return add_primary_key(index);

  index.storage = transaction.create_storage();
  TableWriter writer(transaction, relation_);
  scan(table(), [&](const std::vector<StoredRow>& rows) { writer.add_to_index(index, rows); });
  edit().indexes.push_back(std::move(index));
}

// Rows are stored by their primary key, and indexes point at that, so all are written anew.
void TableEditor::add_primary_key(const Index& key) {
  const Table old = table();
  if (!is_new_) clear();
  edit().indexes.insert(table().indexes.begin(), key);
  for (const uint16_t column : key.columns) edit().columns[column].not_null = true;
  TableWriter writer(context_.transaction, relation_);
  scan(old, [&](std::vector<StoredRow>& stored) {
    std::vector<Row> rows;
    rows.reserve(stored.size());
    for (StoredRow& row : stored) rows.push_back(std::move(row.values));
    writer.insert(rows);
  });
}

void TableEditor::scan(const Table& table, BatchVisitor visit) {
  Transaction& transaction = context_.transaction;
  transaction.fence(table.storage);
  const std::string prefix = prefix_of(transaction.keys(), table, nullptr);
  transaction.scan(
      span_of(KeyRange::with_prefix(prefix)), TableWriter::kBatchRows,
      [&](std::span<const KeyValue> page) {
        // A row can be far larger than it is stored, by the columns that were added later.
        while (!page.empty()) {
          std::vector<StoredRow> rows;
          for (size_t bytes = 0; !page.empty() && bytes < TableWriter::kBatchBytes;
               page = page.subspan(1)) {
            rows.push_back({page.front().key.substr(prefix.size()), Row(table.columns.size())});
            read_row(table, page.front().value, rows.back().values);
            bytes += footprint(rows.back().values);
          }
          visit(rows);
          transaction.store().pacer().share();
        }
        return true;
      });
}

void TableEditor::drop_index(const std::string& name) {
  const auto index = std::ranges::find(table().indexes, name, &Index::name);
  if (index->is_constraint())
    throw Error(state::kDependentObjects, "cannot drop index " + name +
                                              " because a constraint on table " + relation_.name +
                                              " requires it");
  context_.transaction.discard_storage(index->storage);
  context_.catalog.erase(name);
  edit().indexes.erase(index);
}

void TableEditor::replace_storage(StorageId& id) {
  if (id == 0) return;
  context_.transaction.discard_storage(id);
  id = context_.transaction.create_storage();
}

void TableEditor::clear() {
  replace_storage(edit().storage);
  for (Index& index : edit().indexes) replace_storage(index.storage);
}

void TableEditor::restart_sequences() {
  for (Column& column : edit().columns) replace_storage(column.sequence);
}

void TableEditor::drop() {
  Transaction& transaction = context_.transaction;
  transaction.discard_storage(table().storage);
  for (const Column& column : table().columns) {
    if (column.sequence != 0) transaction.discard_storage(column.sequence);
  }
  for (const Index& index : table().indexes) {
    if (!index.is_primary()) transaction.discard_storage(index.storage);
    context_.catalog.erase(index.name);
  }
  context_.catalog.erase(relation_.name);
}

}  // namespace ikada::sql
