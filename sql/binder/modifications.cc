#include <numeric>

#include "sql/binder/clauses.h"
#include "sql/binder/typing.h"
#include "sql/types/characters.h"

namespace ikada::sql {
namespace {

using Kind = Modification::Kind;
using Positions = std::vector<uint16_t>;

// What the three statements share: the table, its names, and the statement's query.
class Target {
 public:
  // The query scans the table, unless it is to give new rows for it.
  Target(Kind kind, const PgQuery__RangeVar* name, Binding& binding)
      : binding_(binding), query_(binding.query(binding.statement.root = binding.new_query())) {
    const RelationPtr relation = find_table(binding.catalog, name);
    From unscanned;
    From& from = kind == Kind::kInsert ? unscanned : query_.from;
    names_ = add_table(relation, name->alias, binding, from);
    binding.statement.modification = {kind, relation, from.items.front().slots.front()};
  }

  Binding& binding() const { return binding_; }
  Query& query() const { return query_; }
  const Names& names() const { return names_; }
  Modification& modification() const { return *binding_.statement.modification; }
  const Table& table() const { return *modification().relation->as<Table>(); }
  Scope scope(std::string_view clause) const { return {binding_, query_, names_, nullptr, clause}; }

  Exprs current_row() const {
    const Scope own = scope("");
    Exprs row;
    for (const NamedColumn& column : names_.columns) row.push_back(own.use(column.value, own));
    return row;
  }

  void set_outputs(Exprs outputs) const {
    query_.outputs = std::move(outputs);
    query_.names.resize(query_.outputs.size());
  }

  // The query finds the rows, and gives the key and the columns of each.
  Exprs find_rows(const Node* condition) const {
    bind_conjuncts(condition, scope("WHERE"), query_.from.conditions);
    const Scope own = scope("");
    Exprs outputs = current_row();
    outputs.insert(outputs.begin(),
                   own.use({SlotRef{query_.from.items.front().slots.back()}}, own));
    return outputs;
  }

  // A subquery here would see some of the statement's own writes.
  void bind_returning(Nodes targets) const {
    if (targets.empty()) return;
    Scope returning = scope("RETURNING");
    returning.allows_subqueries = false;
    std::vector<std::string> names;
    Exprs& values = modification().returning;
    bind_targets(targets, returning, values, names);
    for (Expr& value : values) settle(binding_, value);
    binding_.statement.fields = fields_of(names, values);
  }

 private:
  Binding& binding_;
  Query& query_;
  Names names_;
};

Expr bind_value(const Node* node, const Column& column, const Scope& scope) {
  if (is(node, PG_QUERY__NODE__NODE_SET_TO_DEFAULT))
    return scope.binding.counted(default_of(column));
  return convert_for(scope.binding, bind_expression(node, scope), column);
}

Exprs bind_assignments(Nodes assignments, const Target& target, const Scope& scope) {
  Exprs row = target.current_row();
  std::set<uint16_t> assigned;
  for (const Node* node : assignments) {
    const auto& assignment = open(node->res_target, {"name", "val"});
    const uint16_t column = find_column(target.table(), assignment.name);
    row[column] = bind_value(assignment.val, target.table().columns[column], scope);
    if (!assigned.insert(column).second)
      throw Error(state::kSyntax,
                  "multiple assignments to same column " + in_quotes(assignment.name));
  }
  return row;
}

// No names stand for all the columns.
Positions positions_of(Nodes names, const Table& table) {
  Positions positions(names.empty() ? table.columns.size() : 0);
  std::iota(positions.begin(), positions.end(), 0);
  for (const Node* node : names) {
    const std::string_view name = is(node, PG_QUERY__NODE__NODE_RES_TARGET)
                                      ? open(node->res_target, {"name"}).name
                                      : string_in(node);
    const uint16_t column = find_column(table, name);
    if (std::ranges::contains(positions, column)) duplicate_column(name);
    positions.push_back(column);
  }
  return positions;
}

void check_count(size_t values, const Positions& columns, bool named) {
  if (values > columns.size())
    throw Error(state::kSyntax, "INSERT has more expressions than target columns");
  if (named && values < columns.size())
    throw Error(state::kSyntax, "INSERT has more target columns than expressions");
}

// No column is in scope in VALUES, so a word in double quotes can only be meant as a string.
std::optional<Expr> quoted_word(const Node* node, std::string_view text) {
  if (!is(node, PG_QUERY__NODE__NODE_COLUMN_REF) || node->column_ref->n_fields != 1) return {};
  text.remove_prefix(node->column_ref->location);
  if (!text.starts_with('"')) return {};
  // It is read from the text, because the parser cuts names short.
  std::string word;
  while (consume(text, "\"")) {
    word += consume_while(text, [](char c) { return c != '"'; });
    word += '"';
    text.remove_prefix(1);
  }
  word.pop_back();
  return Expr{Constant{word}};
}

Exprs bind_listed_rows(const PgQuery__InsertStmt& insert, std::string_view text,
                       const Positions& positions, const Target& target) {
  const Names none;
  const Scope scope{target.binding(), target.query(), none, nullptr, "VALUES"};
  ListedRows listed;
  for (const Nodes row : rows_of(*insert.select_stmt->select_stmt)) {
    check_count(row.size(), positions, insert.n_cols > 0);
    Exprs& values = listed.rows.emplace_back();
    for (size_t i = 0; i < row.size(); ++i) {
      const Column& column = target.table().columns[positions[i]];
      const std::optional<Expr> word = quoted_word(row[i], text);
      values.push_back(word ? convert_for(scope.binding, *word, column)
                            : bind_value(row[i], column, scope));
    }
  }
  std::vector<SizedType> types;
  for (const Expr& value : listed.rows.front()) types.push_back(value.type);
  return add_item({std::move(listed)}, types, target.binding(), target.query().from);
}

Exprs bind_selected_rows(const PgQuery__InsertStmt& insert, const Positions& positions,
                         const Target& target) {
  Binding& binding = target.binding();
  const QueryId id = bind_select(insert.select_stmt, binding, nullptr);
  Query& source = binding.query(id);
  check_count(source.names.size(), positions, insert.n_cols > 0);
  for (size_t i = 0; i < source.names.size(); ++i) {
    Expr& output = source.outputs[i];
    if (output.type.id == Type::kUnknown)
      output = convert(binding, std::move(output), {target.table().columns[positions[i]].type.id});
  }
  return add_item({QueryRows{id}}, output_types(source), binding, target.query().from);
}

bool is_plain_values(const PgQuery__SelectStmt& select) {
  if (select.n_values_lists == 0 || select.n_sort_clause > 0 || select.limit_count != nullptr ||
      select.limit_offset != nullptr)
    return false;
  open(&select, {"values_lists"});
  return true;
}

// The query gives whole rows: these values for those columns, and defaults for the others.
void set_new_rows(Exprs values, const Positions& positions, const Target& target) {
  const std::vector<Column>& columns = target.table().columns;
  Exprs row;
  for (const Column& column : columns) row.push_back(default_of(column));
  for (size_t i = 0; i < values.size(); ++i)
    row[positions[i]] = convert_for(target.binding(), std::move(values[i]), columns[positions[i]]);
  target.set_outputs(std::move(row));
}

std::vector<const Index*> find_arbiters(const PgQuery__InferClause* node, const Table& table) {
  std::vector<const Index*> arbiters;
  for (const Index& index : table.indexes) {
    if (index.is_unique()) arbiters.push_back(&index);
  }
  if (node == nullptr) return arbiters;
  const auto& infer = open(node, {"index_elems", "conname"});
  std::set<uint16_t> columns;
  for (const Node* element : Nodes(infer.index_elems, infer.n_index_elems))
    columns.insert(find_column(table, open(element->index_elem, {"name"}).name));
  std::erase_if(arbiters, [&](const Index* index) {
    if (columns.empty()) return !index->is_constraint() || index->name != infer.conname;
    return std::set(index->columns.begin(), index->columns.end()) != columns;
  });
  if (!arbiters.empty()) return arbiters;
  throw Error(columns.empty() ? state::kUndefinedObject : state::kBadColumnReference,
              "there is no unique constraint matching the ON CONFLICT specification");
}

OnConflict bind_on_conflict(const PgQuery__OnConflictClause* node, const Target& target) {
  const auto& clause = open(node, {"action", "infer", "target_list", "where_clause"});
  OnConflict result{find_arbiters(clause.infer, target.table())};
  if (clause.action == PG_QUERY__ON_CONFLICT_ACTION__ONCONFLICT_NOTHING) return result;
  if (clause.infer == nullptr)
    throw Error(state::kSyntax,
                "ON CONFLICT DO UPDATE requires inference specification or constraint name");
  result.excluded = target.binding().new_slots(target.table().columns.size()).front();
  Names names = target.names();
  names.append(names_of("excluded", target.table().columns, result.excluded));
  const Scope scope{target.binding(), target.query(), names, nullptr, "ON CONFLICT", false};
  result.new_row = bind_assignments({clause.target_list, clause.n_target_list}, target, scope);
  if (clause.where_clause != nullptr)
    result.condition = bind_condition(clause.where_clause, scope, "WHERE");
  return result;
}

}  // namespace

void bind_insert(const PgQuery__InsertStmt* node, std::string_view text, Binding& binding) {
  const auto& insert =
      open(node, {"relation", "cols", "select_stmt", "on_conflict_clause", "returning_list"});
  const Target target(Kind::kInsert, insert.relation, binding);
  const Positions positions = positions_of({insert.cols, insert.n_cols}, target.table());
  Exprs values;
  if (insert.select_stmt != nullptr) {
    values = is_plain_values(*insert.select_stmt->select_stmt)
                 ? bind_listed_rows(insert, text, positions, target)
                 : bind_selected_rows(insert, positions, target);
  }
  set_new_rows(std::move(values), positions, target);
  if (insert.on_conflict_clause != nullptr)
    target.modification().on_conflict = bind_on_conflict(insert.on_conflict_clause, target);
  target.bind_returning({insert.returning_list, insert.n_returning_list});
}

void bind_update(const PgQuery__UpdateStmt* node, Binding& binding) {
  const auto& update = open(node, {"relation", "target_list", "where_clause", "returning_list"});
  const Target target(Kind::kUpdate, update.relation, binding);
  Exprs outputs = target.find_rows(update.where_clause);
  target.bind_returning({update.returning_list, update.n_returning_list});
  for (Expr& value :
       bind_assignments({update.target_list, update.n_target_list}, target, target.scope("UPDATE")))
    outputs.push_back(std::move(value));
  target.set_outputs(std::move(outputs));
}

void bind_delete(const PgQuery__DeleteStmt* node, Binding& binding) {
  const auto& removal = open(node, {"relation", "where_clause", "returning_list"});
  const Target target(Kind::kDelete, removal.relation, binding);
  target.set_outputs(target.find_rows(removal.where_clause));
  target.bind_returning({removal.returning_list, removal.n_returning_list});
}

BoundStatement bind_copy_in(const PgQuery__RangeVar* table, Nodes columns, Catalog& catalog) {
  Binding binding{catalog};
  const Target target(Kind::kInsert, table, binding);
  const Positions positions = positions_of(columns, target.table());
  Fields& fields = binding.statement.fields.emplace();
  Exprs values;
  for (const uint16_t position : positions) {
    const Column& column = target.table().columns[position];
    values.push_back({Parameter{values.size()}, {column.type.id}});
    fields.push_back({column.name, column.type});
  }
  set_new_rows(std::move(values), positions, target);
  return std::move(binding.statement);
}

BoundStatement bind_copy_out(const PgQuery__RangeVar* table, Nodes columns, Catalog& catalog) {
  Binding binding{catalog};
  Query& query = binding.query(binding.new_query());
  const RelationPtr relation = find_table(catalog, table);
  const Names names = add_table(relation, nullptr, binding, query.from);
  for (const uint16_t position : positions_of(columns, *relation->as<Table>())) {
    query.outputs.push_back(names.columns[position].value);
    query.names.push_back(names.columns[position].name);
  }
  binding.statement.fields = fields_of(query.names, query.outputs);
  return std::move(binding.statement);
}

}  // namespace ikada::sql
