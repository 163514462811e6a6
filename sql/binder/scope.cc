#include "sql/binder/scope.h"

#include <numeric>

#include "sql/catalog/catalog.h"
#include "sql/limits.h"

namespace ikada::sql {
namespace {

// Empty if it has none.
std::string qualifier_of(const PgQuery__ColumnRef& reference) {
  if (reference.n_fields == 1) return {};
  return relation_name(Nodes(reference.fields, reference.n_fields - 1));
}

bool has_table(const Names& names, std::string_view table) {
  return std::ranges::find(names.tables, table) != names.tables.end();
}

bool is_in(const NamedColumn& column, std::string_view table) {
  return table.empty() ? !column.needs_qualifying : column.table == table;
}

const Scope& scope_with_table(const Scope& innermost, const std::string& table, int location) {
  for (const Scope* scope = &innermost; scope != nullptr; scope = scope->outer) {
    if (has_table(scope->names, table)) return *scope;
  }
  fail_at(location, state::kUndefinedTable,
          "missing FROM-clause entry for table " + in_quotes(table));
}

const NamedColumn* find_in(const Names& names, std::string_view table, std::string_view name,
                           int location) {
  const NamedColumn* found = nullptr;
  for (const NamedColumn& column : names.columns) {
    if (column.name != name || !is_in(column, table)) continue;
    if (found != nullptr)
      fail_at(location, state::kAmbiguousColumn,
              "column reference " + in_quotes(name) + " is ambiguous");
    found = &column;
  }
  return found;
}

}  // namespace

// Each can add a level to the executor's stack. Views that name each other twice multiply them.
void Binding::count_source() {
  limit_count(++sources, kMaxSources, "tables and subqueries", state::kTooComplex);
  catalog.pacer().breathe();
}

void Binding::count_bytes(size_t bytes) {
  statement.bytes += bytes;
  limit_bytes(statement.bytes, kMaxQueryBytes, "the statement's plan", state::kOutOfMemory);
  catalog.pacer().breathe();
}

// A constant may be far larger than its text, as 1e99999 is, and some are copied for each use.
Expr Binding::counted(Expr expr) {
  const auto* constant = expr.as<Constant>();
  count_bytes(constant != nullptr ? footprint(constant->value) - sizeof(Value) : 0);
  return expr;
}

QueryId Binding::new_query() {
  count_source();
  statement.queries.emplace_back();
  return statement.queries.size() - 1;
}

std::vector<Slot> Binding::new_slots(size_t count) {
  count_bytes(count * sizeof(Value));
  std::vector<Slot> slots(count);
  std::iota(slots.begin(), slots.end(), statement.slot_is_read.size());
  statement.slot_is_read.resize(statement.slot_is_read.size() + count);
  return slots;
}

Deeper::Deeper(Binding& binding) : binding_(binding) {
  limit_nesting(binding.depth);
  binding.count_bytes(sizeof(Expr));
  ++binding.depth;
}

void Names::append(const Names& other) {
  for (const std::string& table : other.tables) {
    if (has_table(*this, table))
      throw Error(state::kDuplicateAlias,
                  "table name " + in_quotes(table) + " specified more than once");
    tables.push_back(table);
  }
  columns.insert(columns.end(), other.columns.begin(), other.columns.end());
}

Names names_of(const std::string& alias, std::span<const Column> columns, Slot first) {
  Names names{{alias}};
  for (const Column& column : columns)
    names.columns.push_back({alias, column.name, {SlotRef{first++}, column.type}});
  return names;
}

Expr Scope::resolve(const PgQuery__ColumnRef* reference) const {
  const auto& ref = open(reference, {"fields"});
  const std::string table = qualifier_of(ref);
  const std::string name(string_in(ref.fields[ref.n_fields - 1]));
  if (!table.empty()) {
    const Scope& owner = scope_with_table(*this, table, ref.location);
    if (const NamedColumn* column = find_in(owner.names, table, name, ref.location))
      return use(column->value, owner);
    fail_at(ref.location, state::kUndefinedColumn,
            "column " + table + '.' + name + " does not exist");
  }
  for (const Scope* scope = this; scope != nullptr; scope = scope->outer) {
    if (const NamedColumn* column = find_in(scope->names, {}, name, ref.location))
      return use(column->value, *scope);
  }
  if (has_table(names, name)) unsupported("a whole row as a value");
  fail_at(ref.location, state::kUndefinedColumn, "column " + in_quotes(name) + " does not exist");
}

std::optional<std::vector<NamedColumn>> Scope::expand_star(const Node* node) const {
  if (!is(node, PG_QUERY__NODE__NODE_COLUMN_REF)) return {};
  const auto& ref = open(node->column_ref, {"fields"});
  if (!is(ref.fields[ref.n_fields - 1], PG_QUERY__NODE__NODE_A_STAR)) return {};
  const std::string table = qualifier_of(ref);
  const Scope& owner = table.empty() ? *this : scope_with_table(*this, table, ref.location);
  if (owner.names.tables.empty())
    fail_at(ref.location, state::kSyntax, "SELECT * with no tables specified is not valid");
  std::vector<NamedColumn> columns;
  for (const NamedColumn& column : owner.names.columns) {
    if (is_in(column, table))
      columns.push_back({column.table, column.name, use(column.value, owner)});
  }
  binding.count_bytes(columns.size() * sizeof(NamedColumn));
  return columns;
}

Expr Scope::use(const Expr& column, const Scope& owner) const {
  column.reads([&](Slot slot) {
    binding.statement.slot_is_read[slot] = true;
    for (const Scope* scope = this; scope != &owner; scope = scope->outer)
      scope->query.outer_slots.insert(slot);
    return false;
  });
  return column;
}

}  // namespace ikada::sql
