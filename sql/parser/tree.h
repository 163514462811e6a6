#pragma once

// PostgreSQL's parse tree, as libpg_query gives it, and the means to read it without overlooking a
// clause.

#include <pg_query/pg_query.pb-c.h>

#include <initializer_list>
#include <span>
#include <vector>

#include "sql/error.h"

namespace ikada::sql {

using Node = PgQuery__Node;
using Nodes = std::span<Node* const>;
using FieldNames = std::initializer_list<std::string_view>;

// Throws "not supported", naming the clause, if a field that is not in `understood` is set.
void check_fields(const ProtobufCMessage& message, FieldNames understood);

// Each reader of a node starts with this, and lists the fields that it goes on to read.
template <class Message>
const Message& open(const Message* message, FieldNames understood) {
  check_fields(message->base, understood);
  return *message;
}

// These throw "not supported", naming the kind of node, or the value of the enum.
[[noreturn]] void unsupported(const Node& node);
[[noreturn]] void unsupported(std::string_view lead, const ProtobufCEnumDescriptor& type,
                              int value);

inline bool is(const Node* node, PgQuery__Node__NodeCase kind) {
  return node != nullptr && node->node_case == kind;
}

inline const Node& expect(const Node* node, PgQuery__Node__NodeCase kind) {
  if (!is(node, kind)) unsupported(*node);
  return *node;
}

inline std::string_view string_in(const Node* node) {
  return expect(node, PG_QUERY__NODE__NODE_STRING).string->sval;
}

inline Nodes items_in(const Node* node) {
  const PgQuery__List& list = *expect(node, PG_QUERY__NODE__NODE_LIST).list;
  return {list.items, list.n_items};
}

std::vector<std::string> strings_in(Nodes nodes);

// A name that may be qualified by pg_catalog, as that of a function, an operator or a type.
std::string_view builtin_name(Nodes names);

constexpr std::string_view kOnlySchema = "public";

// A name that may be qualified by that schema.
std::string relation_name(Nodes names);
std::string relation_name(const PgQuery__RangeVar* relation);

// The text of a constant, or of an option's value.
std::string literal_text(const Node& node);

// `location` is a node's, in bytes. bind_statement() turns the position into one in characters.
[[noreturn]] inline void fail_at(int location, SqlState code, const std::string& message) {
  Error error(code, message);
  error.position = location + 1;
  throw std::move(error);
}

}  // namespace ikada::sql
