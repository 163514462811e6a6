#include "sql/parser/tree.h"

#include <cstring>
#include <map>

#include "sql/types/characters.h"

namespace ikada::sql {
namespace {

// What users call those fields, nodes and enum values whose own names would not tell them.
const std::map<std::string_view, std::string_view> kFeatures{
    {"agg_filter", "FILTER"},
    {"agg_order", "ORDER BY in an aggregate"},
    {"agg_within_group", "WITHIN GROUP"},
    {"array_bounds", "an array type"},
    {"catalogname", "a name qualified by a database"},
    {"chain", "AND CHAIN"},
    {"coll_clause", "COLLATE"},
    {"concurrent", "CONCURRENTLY"},
    {"expr", "an index on an expression"},
    {"filename", "COPY with a file or a program"},
    {"from_clause", "UPDATE with FROM"},
    {"index_including_params", "INCLUDE"},
    {"indirection", "a subscript or a field of a column"},
    {"inh_relations", "INHERITS"},
    {"into_clause", "SELECT INTO"},
    {"is_natural", "NATURAL JOIN"},
    {"is_program", "COPY with a file or a program"},
    {"locking_clause", "FOR UPDATE or FOR SHARE"},
    {"nulls_ordering", "NULLS FIRST or LAST in an index"},
    {"op", "UNION, INTERSECT or EXCEPT"},
    {"over", "a window function"},
    {"partspec", "PARTITION BY"},
    {"replace", "OR REPLACE"},
    {"using_clause", "DELETE with USING"},
    {"where_clause", "WHERE in this place"},
    {"with_clause", "WITH"},
    {"a_array_expr", "an array"},
    {"a_indirection", "a subscript or a field of a value"},
    {"a_star", "* in this place"},
    {"create_seq_stmt", "CREATE SEQUENCE"},
    {"create_trig_stmt", "CREATE TRIGGER"},
    {"multi_assign_ref", "assigning a list of columns"},
    {"row_expr", "a row constructor"},
    {"CONSTR_FOREIGN", "FOREIGN KEY"},
};

std::string in_words(std::string_view name) {
  if (const auto known = kFeatures.find(name); known != kFeatures.end())
    return std::string(known->second);
  std::string words;
  for (const char c : name.substr(0, name.rfind("_stmt"))) words += c == '_' ? ' ' : to_upper(c);
  return words;
}

template <class T>
T member_at(const ProtobufCMessage& message, unsigned offset) {
  T value;
  std::memcpy(static_cast<void*>(&value), reinterpret_cast<const char*>(&message) + offset,
              sizeof(T));
  return value;
}

bool is_set(const ProtobufCMessage& message, const ProtobufCFieldDescriptor& field) {
  if (field.label == PROTOBUF_C_LABEL_REPEATED)
    return member_at<size_t>(message, field.quantifier_offset) > 0;
  switch (field.type) {
    case PROTOBUF_C_TYPE_MESSAGE:
      return member_at<const void*>(message, field.offset) != nullptr;
    case PROTOBUF_C_TYPE_STRING:
      return *member_at<const char*>(message, field.offset) != '\0';
    case PROTOBUF_C_TYPE_ENUM:
      return member_at<int>(message, field.offset) > 1;  // PostgreSQL's first value, its default
    default:
      return member_at<int>(message, field.offset) != 0;
  }
}

void check_schema(std::string_view schema) {
  if (!schema.empty() && schema != kOnlySchema) unsupported("the schema " + in_quotes(schema));
}

std::string constant_text(const PgQuery__AConst& constant) {
  switch (constant.val_case) {
    case PG_QUERY__A__CONST__VAL_IVAL:
      return std::to_string(constant.ival->ival);
    case PG_QUERY__A__CONST__VAL_FVAL:
      return constant.fval->fval;
    case PG_QUERY__A__CONST__VAL_BOOLVAL:
      return constant.boolval->boolval != 0 ? "true" : "false";
    case PG_QUERY__A__CONST__VAL_SVAL:
      return constant.sval->sval;
    default:
      unsupported(constant.isnull != 0 ? "NULL in this place" : "a bit string");
  }
}

}  // namespace

void check_fields(const ProtobufCMessage& message, FieldNames understood) {
  for (const auto& field : std::span(message.descriptor->fields, message.descriptor->n_fields)) {
    if (!is_set(message, field)) continue;
    const std::string_view name = field.name;
    if (name != "location" && std::ranges::find(understood, name) == understood.end())
      unsupported(in_words(name));
  }
}

void unsupported(const Node& node) {
  const ProtobufCFieldDescriptor* field =
      protobuf_c_message_descriptor_get_field(node.base.descriptor, node.node_case);
  unsupported(field != nullptr ? in_words(field->name) : "an empty item");
}

// An enum's names start with a word for the enum itself, as in OBJECT_SEQUENCE and AT_DropColumn.
void unsupported(std::string_view lead, const ProtobufCEnumDescriptor& type, int value) {
  const std::string_view name = protobuf_c_enum_descriptor_get_value(&type, value)->name;
  if (kFeatures.contains(name)) unsupported(in_words(name));
  std::string words;
  for (const char c : name.substr(name.find('_') + 1)) {
    if (!words.empty() && c != to_lower(c) && words.back() != to_upper(words.back())) words += '_';
    words += c;
  }
  unsupported(std::string(lead) + in_words(words));
}

std::vector<std::string> strings_in(Nodes nodes) {
  std::vector<std::string> strings;
  for (const Node* node : nodes) strings.emplace_back(string_in(node));
  return strings;
}

std::string_view builtin_name(Nodes names) {
  if (names.size() > 2 || (names.size() == 2 && string_in(names[0]) != "pg_catalog"))
    unsupported("a function, operator or type of the schema " + in_quotes(string_in(names[0])));
  return string_in(names.back());
}

std::string relation_name(Nodes names) {
  if (names.size() > 2) unsupported(in_words("catalogname"));
  if (names.size() == 2) check_schema(string_in(names[0]));
  return std::string(string_in(names.back()));
}

std::string relation_name(const PgQuery__RangeVar* relation) {
  const auto& name = open(relation, {"schemaname", "relname", "inh", "relpersistence", "alias"});
  if (std::string_view(name.relpersistence) != "p") unsupported("TEMPORARY or UNLOGGED");
  check_schema(name.schemaname);
  return name.relname;
}

std::string literal_text(const Node& node) {
  switch (node.node_case) {
    case PG_QUERY__NODE__NODE_A_CONST:
      return constant_text(*node.a_const);
    case PG_QUERY__NODE__NODE_INTEGER:
      return std::to_string(node.integer->ival);
    case PG_QUERY__NODE__NODE_BOOLEAN:
      return node.boolean->boolval != 0 ? "true" : "false";
    default:
      return std::string(string_in(&node));
  }
}

}  // namespace ikada::sql
