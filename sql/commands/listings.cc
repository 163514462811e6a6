#include "sql/commands/listings.h"

#include "sql/catalog/databases.h"
#include "sql/functions/like.h"
#include "sql/parser/tokens.h"
#include "sql/types/characters.h"
#include "sql/types/formats.h"

namespace ikada::sql {
namespace {

using namespace std::string_literals;

const std::string kSchema(kOnlySchema);

Value flag(bool value) { return value ? "t"s : "f"s; }

std::string kind_letter(const Relation& relation) {
  return relation.as<Table>() != nullptr ? "r" : relation.kind().substr(0, 1);
}

std::string enclosed(std::string_view text, char quote) {
  std::string result(1, quote);
  for (const char c : text) result.append(c == quote ? 2 : 1, c);
  return result + quote;
}

std::string as_identifier(const std::string& name) {
  const auto is_plain = [](char c) { return (c >= 'a' && c <= 'z') || c == '_' || is_digit(c); };
  return std::ranges::all_of(name, is_plain) && !is_digit(name.front()) ? name
                                                                        : enclosed(name, '"');
}

Value spell_default(const Column& column, const std::string& table) {
  if (column.default_kind == DefaultKind::kNow) return "now()"s;
  if (column.default_kind == DefaultKind::kSerial)
    return "nextval(" + enclosed(as_identifier(table + '_' + column.name + "_seq"), '\'') +
           "::regclass)";
  const Value value = decode_value(column.default_value);
  const Type type = column.type.id;
  if (is_null(value)) return {};
  if (is_number(type) || type == Type::kBool)
    return cast(value, type, {Type::kText}, Coercion::kExplicit);
  return enclosed(to_text(value, type), '\'') + "::" + name_of(type);
}

std::vector<RelationPtr> matching(const Filter& filter, Context& context) {
  Pacer& pacer = context.catalog.pacer();
  std::vector<RelationPtr> relations = context.catalog.all();
  std::erase_if(relations, [&](const RelationPtr& relation) {
    return filter.id.value_or(relation->id) != relation->id ||
           !filter.kinds.contains(kind_letter(*relation)) ||
           !matches_like(relation->name, filter.name, pacer) ||
           !matches_like(kSchema, filter.schema, pacer);
  });
  std::ranges::sort(relations, {}, &Relation::name);
  return relations;
}

const Table& table_of(const IndexOf& index, Context& context) {
  return *context.catalog.find(index.table)->as<Table>();
}

const Index& index_named(const std::string& name, const Table& table) {
  return *std::ranges::find(table.indexes, name, &Index::name);
}

Row describe_column(const Column& column, const std::string& table) {
  return {column.name, name_of(column.type), spell_default(column, table), flag(column.not_null),
          as_identifier(column.name)};
}

// What follows the AS of its CREATE VIEW.
std::string query_of(const View& view) {
  const char* start = nullptr;
  bool after_dot = false;
  for_each_token(view.definition, [&](const Token& token) {
    const bool is_name = std::exchange(after_dot, token.text == ".");
    if (start == nullptr && !is_name && token.kind == PG_QUERY__TOKEN__AS) start = token.text.end();
  });
  return ' ' + std::string(trim_spaces(start)) + ';';
}

Row describe_index(const Index& index, const Relation& relation) {
  std::string columns;
  for (const uint16_t column : index.columns)
    columns += (columns.empty() ? "" : ", ") + as_identifier(relation.columns()[column].name);
  const std::string definition = (index.is_unique() ? "CREATE UNIQUE INDEX " : "CREATE INDEX ") +
                                 as_identifier(index.name) + " ON " + as_identifier(relation.name) +
                                 " USING btree (" + columns + ')';
  Value constraint;
  Value letter;
  if (index.is_constraint()) {
    constraint = (index.is_primary() ? "PRIMARY KEY (" : "UNIQUE (") + columns + ')';
    letter = index.is_primary() ? "p"s : "u"s;
  }
  return {index.name, flag(index.is_primary()), flag(index.is_unique()), definition, constraint,
          letter};
}

}  // namespace

Rows list_databases(const Filter& filter, Context& context) {
  Rows rows;
  for (const auto& [name, id] : list_databases(context.transaction.store())) {
    if (matches_like(name, filter.name, context.catalog.pacer()))
      rows.push_back({name, context.ambient(Ambient::kUser)});
  }
  return rows;
}

Rows list_relations(const Filter& filter, Context& context) {
  Rows rows;
  for (const RelationPtr& relation : matching(filter, context)) {
    const auto* index = relation->as<IndexOf>();
    rows.push_back({std::to_string(relation->id), kSchema, relation->name, relation->kind(),
                    context.ambient(Ambient::kUser),
                    index != nullptr ? Value(index->table) : Value(),
                    index != nullptr ? Value("btree"s) : Value()});
  }
  return rows;
}

Rows list_properties(const Filter& filter, Context& context) {
  Rows rows;
  for (const RelationPtr& relation : matching(filter, context)) {
    const Table* table = relation->as<Table>();
    rows.push_back({kind_letter(*relation), flag(table != nullptr && !table->indexes.empty())});
  }
  return rows;
}

Rows list_columns(const Filter& filter, Context& context) {
  Rows rows;
  for (const RelationPtr& relation : matching(filter, context)) {
    if (const auto* of = relation->as<IndexOf>()) {
      const Table& table = table_of(*of, context);
      for (const uint16_t column : index_named(relation->name, table).columns)
        rows.push_back(describe_column(table.columns[column], of->table));
    } else {
      for (const Column& column : relation->columns())
        rows.push_back(describe_column(column, relation->name));
    }
  }
  return rows;
}

Rows list_indexes_of_tables(const Filter& filter, Context& context) {
  Rows rows;
  for (const RelationPtr& relation : matching(filter, context)) {
    if (relation->as<Table>() == nullptr) continue;
    std::vector<Index> indexes = relation->as<Table>()->indexes;
    std::ranges::sort(
        indexes, {}, [](const Index& index) { return std::pair(!index.is_primary(), index.name); });
    for (const Index& index : indexes) rows.push_back(describe_index(index, *relation));
  }
  return rows;
}

Rows list_properties_of_indexes(const Filter& filter, Context& context) {
  Rows rows;
  for (const RelationPtr& relation : matching(filter, context)) {
    const auto* of = relation->as<IndexOf>();
    if (of == nullptr) continue;
    const Index& index = index_named(relation->name, table_of(*of, context));
    rows.push_back({flag(index.is_unique()), flag(index.is_primary()), of->table});
  }
  return rows;
}

Rows list_queries_of_views(const Filter& filter, Context& context) {
  Rows rows;
  for (const RelationPtr& relation : matching(filter, context)) {
    if (const View* view = relation->as<View>()) rows.push_back({query_of(*view)});
  }
  return rows;
}

}  // namespace ikada::sql
