#pragma once

#include "sql/commands/commands.h"
#include "sql/executor/table.h"

namespace ikada::sql {

// Changes a table's definition, and brings its stored keys into line. What it builds goes into
// fresh storage, which nobody else sees before the transaction commits.
class TableEditor {
 public:
  TableEditor(Context& context, Relation existing)
      : context_(context), relation_(std::move(existing)) {}

  // Of a new table.
  TableEditor(Context& context, const std::string& name);

  const Table& table() const { return *relation_.as<Table>(); }

  // Older rows get `column.value_in_older_rows`.
  void add_column(Column column);

  // Without a name it is given one as by PostgreSQL.
  void add_index(std::string name, IndexKind kind, std::span<const std::string> columns);
  void drop_index(const std::string& name);

  // Gives the rows and the indexes new, empty storage.
  void clear();
  void restart_sequences();

  void save() { context_.catalog.put(relation_); }
  void drop();

 private:
  using BatchVisitor = absl::FunctionRef<void(std::vector<StoredRow>&)>;

  Table& edit() { return std::get<Table>(relation_.body); }
  std::string name_for(IndexKind kind, std::span<const std::string> columns);
  void add_primary_key(const Index& key);
  void scan(const Table& table, BatchVisitor visit);
  void replace_storage(StorageId& id);

  Context& context_;
  Relation relation_;
  bool is_new_ = false;
};

}  // namespace ikada::sql
