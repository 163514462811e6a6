#include "sql/binder/clauses.h"
#include "sql/binder/typing.h"
#include "sql/catalog/catalog.h"
#include "sql/types/characters.h"

namespace ikada::sql {
namespace {

void bind_any(const Node& node, std::string_view text, Binding& binding) {
  if (is(&node, PG_QUERY__NODE__NODE_INSERT_STMT))
    return bind_insert(node.insert_stmt, text, binding);
  if (is(&node, PG_QUERY__NODE__NODE_UPDATE_STMT)) return bind_update(node.update_stmt, binding);
  if (is(&node, PG_QUERY__NODE__NODE_DELETE_STMT)) return bind_delete(node.delete_stmt, binding);
  binding.statement.root = bind_subquery(&node, binding, nullptr);
  const Query& query = binding.query(binding.statement.root);
  binding.statement.fields = fields_of(query.names, query.outputs);
}

}  // namespace

BoundStatement bind_statement(const Node& node, std::string_view text, Catalog& catalog,
                              std::vector<Type> declared) {
  Binding binding{catalog, {.parameters = std::move(declared)}};
  try {
    bind_any(node, text, binding);
  } catch (Error& error) {
    if (error.position > 0)
      error.position = static_cast<int>(count_characters(text.substr(0, error.position)));
    throw;
  }
  const std::vector<Type>& types = binding.statement.parameters;
  if (const auto open_type = std::ranges::find(types, Type::kUnknown); open_type != types.end()) {
    throw Error(state::kIndeterminateType, "could not determine data type of parameter $" +
                                               std::to_string(open_type - types.begin() + 1));
  }
  return std::move(binding.statement);
}

Expr bind_default(const Node& node, const Column& column, Catalog& catalog) {
  Binding binding{catalog};
  Query query;
  const Names none;
  Expr value =
      bind_expression(&node, {binding, query, none, nullptr, "DEFAULT expressions", false});
  if (!binding.statement.parameters.empty())
    throw Error(state::kUndefinedParameter, "a default cannot have parameters");
  return convert_for(binding, std::move(value), column);
}

Expr default_of(const Column& column) {
  if (column.default_kind == DefaultKind::kConstant)
    return {Constant{decode_value(column.default_value)}, column.type};
  const Expr source = column.default_kind == DefaultKind::kNow
                          ? Expr{Ambient::kNow, {Type::kTimestamp}}
                          : Expr{NextValue{column.sequence}, {Type::kInt8}};
  return {Coercion::kAssignment, column.type, {source}};
}

RelationPtr find_relation(Catalog& catalog, const PgQuery__RangeVar* name) {
  const std::string word = relation_name(name);
  RelationPtr relation = catalog.find(word);
  if (!relation && word.starts_with("pg_")) unsupported("the system catalog " + in_quotes(word));
  if (!relation)
    fail_at(name->location, state::kUndefinedTable,
            "relation " + in_quotes(word) + " does not exist");
  if (relation->as<IndexOf>() != nullptr)
    throw Error(state::kWrongObjectType, in_quotes(word) + " is an index");
  return relation;
}

RelationPtr find_table(Catalog& catalog, const PgQuery__RangeVar* name) {
  RelationPtr relation = find_relation(catalog, name);
  if (relation->as<Table>() == nullptr)
    unsupported("using the view " + in_quotes(relation->name) + " as a table");
  return relation;
}

uint16_t find_column(const Table& table, std::string_view name) {
  if (const std::optional<uint16_t> column = table.find_column(name)) return *column;
  throw Error(state::kUndefinedColumn, "column " + in_quotes(name) + " does not exist");
}

void duplicate_column(std::string_view name) {
  throw Error(state::kDuplicateColumn, "column " + in_quotes(name) + " specified more than once");
}

Fields fields_of(std::span<const std::string> names, const Exprs& values) {
  Fields fields;
  for (size_t i = 0; i < names.size(); ++i) fields.push_back({names[i], values[i].type});
  return fields;
}

}  // namespace ikada::sql
