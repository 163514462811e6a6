#include "sql/commands/listings.h"

#include "sql/catalog/databases.h"
#include "sql/functions/like.h"
#include "sql/types/characters.h"
#include "sql/types/formats.h"

namespace ikada::sql {
namespace {

using namespace std::string_literals;

const std::string kSchema = "public";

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

std::vector<RelationPtr> matching(const RelationFilter& filter, Context& context) {
  std::vector<RelationPtr> relations = context.catalog.all();
  std::erase_if(relations, [&](const RelationPtr& relation) {
    return filter.kinds.find(kind_letter(*relation)) == std::string::npos ||
           !matches_like(relation->name, filter.name, context.catalog.pacer()) ||
           !matches_like(kSchema, filter.schema, context.catalog.pacer());
  });
  return relations;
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
  const Value no = flag(false);
  return {index.name,
          flag(index.is_primary()),
          flag(index.is_unique()),
          no,
          flag(true),
          definition,
          constraint,
          letter,
          no,
          no,
          no,
          "0"s};
}

}  // namespace

Rows list_relations(const RelationFilter& filter, bool with_table, Context& context) {
  Rows rows;
  for (const RelationPtr& relation : matching(filter, context)) {
    rows.push_back({kSchema, relation->name, relation->kind(), context.ambient(Ambient::kUser)});
    const auto* index = relation->as<IndexOf>();
    if (with_table) rows.back().push_back(index != nullptr ? Value(index->table) : Value());
  }
  return rows;
}

Rows list_relation_ids(const RelationFilter& filter, Context& context) {
  Rows rows;
  for (const RelationPtr& relation : matching(filter, context))
    rows.push_back({std::to_string(relation->id), kSchema, relation->name});
  return rows;
}

Rows list_databases(Context& context) {
  Rows rows;
  for (const auto& [name, id] : list_databases(context.transaction.store()))
    rows.push_back({name, context.ambient(Ambient::kUser), "UTF8"s, "C"s, "C"s, {}, "libc"s, {}});
  return rows;
}

Rows list_properties(const Relation& relation) {
  const Table* table = relation.as<Table>();
  const Value no = flag(false);
  return {{"0"s,
           kind_letter(relation),
           flag(table != nullptr && !table->indexes.empty()),
           no,
           no,
           no,
           no,
           no,
           no,
           ""s,
           "0"s,
           ""s,
           "p"s,
           "d"s,
           {}}};
}

Rows list_columns(const Relation& relation) {
  Rows rows;
  if (relation.as<IndexOf>() != nullptr) return rows;
  for (const Column& column : relation.columns())
    rows.push_back({column.name,
                    name_of(column.type),
                    spell_default(column, relation.name),
                    flag(column.not_null),
                    {},
                    ""s,
                    ""s});
  return rows;
}

Rows list_indexes(const Relation& relation) {
  Rows rows;
  if (relation.as<Table>() == nullptr) return rows;
  std::map<std::pair<bool, std::string>, const Index*> in_order;
  for (const Index& index : relation.as<Table>()->indexes)
    in_order[{!index.is_primary(), index.name}] = &index;
  for (const auto& [position, index] : in_order) rows.push_back(describe_index(*index, relation));
  return rows;
}

}  // namespace ikada::sql
