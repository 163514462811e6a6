#pragma once

// What the catalog holds under each name.

#include <algorithm>
#include <memory>
#include <variant>

#include "sql/store/keys.h"
#include "sql/types/type.h"

namespace ikada::sql {

enum class DefaultKind : uint8_t { kConstant, kNow, kSerial, kLast = kSerial };

struct Column {
  std::string name;
  SizedType type;
  bool not_null = false;
  DefaultKind default_kind = DefaultKind::kConstant;
  std::string default_value;  // encoded; empty if there is none
  StorageId sequence = 0;
  std::string value_in_older_rows;  // encoded: for rows written before the column was added

  static auto fields(auto& self) {
    return std::tie(self.name, self.type, self.not_null, self.default_kind, self.default_value,
                    self.sequence, self.value_in_older_rows);
  }
};

enum class IndexKind : uint8_t { kPrimaryKey, kUniqueConstraint, kUnique, kPlain, kLast = kPlain };

struct Index {
  std::string name;
  IndexKind kind = IndexKind::kPlain;
  std::vector<uint16_t> columns;
  StorageId storage = 0;  // none for a primary key, which orders the rows themselves

  bool is_primary() const { return kind == IndexKind::kPrimaryKey; }
  bool is_constraint() const { return kind <= IndexKind::kUniqueConstraint; }
  bool is_unique() const { return kind != IndexKind::kPlain; }
  bool is_unique_in(size_t first_columns) const {
    return is_unique() && first_columns == columns.size();
  }

  static auto fields(auto& self) {
    return std::tie(self.name, self.kind, self.columns, self.storage);
  }
};

struct Table {
  StorageId storage = 0;
  std::vector<Column> columns;
  std::vector<Index> indexes;  // the primary key first, if there is one

  const Index* primary_key() const {
    return !indexes.empty() && indexes.front().is_primary() ? &indexes.front() : nullptr;
  }

  std::optional<uint16_t> find_column(std::string_view name) const {
    const auto found = std::ranges::find(columns, name, &Column::name);
    if (found == columns.end()) return {};
    return static_cast<uint16_t>(found - columns.begin());
  }

  static auto fields(auto& self) { return std::tie(self.storage, self.columns, self.indexes); }
};

// A relation that a view names. Columns added to it later stay out of the view's sight.
struct Dependency {
  std::string name;
  uint16_t columns = 0;

  static auto fields(auto& self) { return std::tie(self.name, self.columns); }
};

struct View {
  std::string definition;  // the CREATE VIEW statement
  std::vector<Column> columns;
  std::vector<Dependency> dependencies;

  static auto fields(auto& self) {
    return std::tie(self.definition, self.columns, self.dependencies);
  }
};

// Reserves the name of an index, which its table describes.
struct IndexOf {
  std::string table;

  static auto fields(auto& self) { return std::tie(self.table); }
};

struct Relation {
  std::string name;
  uint64_t id = 0;
  std::variant<Table, View, IndexOf> body;

  template <class Body>
  const Body* as() const {
    return std::get_if<Body>(&body);
  }

  std::string kind() const {
    if (as<Table>() != nullptr) return "table";
    return as<View>() != nullptr ? "view" : "index";
  }

  // Of a table or a view.
  const std::vector<Column>& columns() const {
    return as<Table>() != nullptr ? as<Table>()->columns : std::get<View>(body).columns;
  }

  static auto fields(auto& self) { return std::tie(self.name, self.id, self.body); }
};

// Never changed, so a plan is current as long as the catalog gives the same pointers.
using RelationPtr = std::shared_ptr<const Relation>;

}  // namespace ikada::sql
