#include <map>

#include "sql/binder/clauses.h"
#include "sql/binder/typing.h"
#include "sql/types/characters.h"

namespace ikada::sql {
namespace {

// Functions without arguments, and keywords that act as such.
const std::map<std::string_view, Ambient> kAmbients{
    {"now", Ambient::kNow},
    {"transaction_timestamp", Ambient::kNow},
    {"current_timestamp", Ambient::kNow},
    {"localtimestamp", Ambient::kNow},
    {"current_user", Ambient::kUser},
    {"current_role", Ambient::kUser},
    {"session_user", Ambient::kUser},
    {"user", Ambient::kUser},
    {"current_database", Ambient::kDatabase},
    {"current_catalog", Ambient::kDatabase},
    {"current_schema", Ambient::kSchema},
    {"version", Ambient::kVersion},
};

Expr make_ambient(Ambient ambient) {
  return {ambient, {ambient == Ambient::kNow ? Type::kTimestamp : Type::kText}};
}

Exprs bind_arguments(const PgQuery__FuncCall& call, const Scope& scope) {
  Exprs arguments;
  for (const Node* arg : Nodes(call.args, call.n_args))
    arguments.push_back(bind_expression(arg, scope));
  return arguments;
}

Expr aggregate_input(AggregateKind kind, std::string_view name, const PgQuery__FuncCall& call,
                     const Scope& scope) {
  if (kind == AggregateKind::kCount && call.agg_star != 0) return {Constant{true}, {Type::kBool}};
  Exprs arguments = bind_arguments(call, scope.in("the argument of an aggregate"));
  if (arguments.size() != 1) no_such_function(name, arguments);
  const Type given = arguments[0].type.id;
  const std::optional<Type> type = working_type(kind, given);
  if (!type && given == Type::kUnknown)
    throw Error(state::kAmbiguousFunction,
                "function " + std::string(name) + "(unknown) is not unique");
  if (!type) no_such_function(name, arguments);
  return convert(scope.binding, std::move(arguments[0]), {*type});
}

Expr bind_aggregate(AggregateKind kind, std::string_view name, const PgQuery__FuncCall& call,
                    const Scope& scope) {
  Query& query = scope.query;
  Aggregate aggregate{kind, aggregate_input(kind, name, call, scope), call.agg_distinct != 0};
  const auto is_local = [&](Slot slot) { return !query.outer_slots.contains(slot); };
  if (aggregate.input.reads_slots() && !aggregate.input.reads(is_local))
    unsupported("an aggregate over the columns of an outer query");
  if (!scope.clause.empty())
    fail_at(call.location, state::kGrouping,
            "aggregate functions are not allowed in " + std::string(scope.clause));

  const SizedType type{kind == AggregateKind::kCount ? Type::kInt8 : aggregate.input.type.id};
  for (const Aggregate& other : query.aggregates) {
    if (other.kind == kind && other.distinct == aggregate.distinct &&
        other.input == aggregate.input)
      return {SlotRef{other.slot}, type};
  }
  limit_width(query.aggregates.size() + 1, "aggregates in a query");
  aggregate.slot = scope.binding.new_slots(1).front();
  return {SlotRef{query.aggregates.emplace_back(std::move(aggregate)).slot}, type};
}

}  // namespace

Expr bind_call(const PgQuery__FuncCall* node, const Scope& scope) {
  const auto& call = open(node, {"funcname", "args", "agg_star", "agg_distinct", "funcformat"});
  const std::string_view name = builtin_name({call.funcname, call.n_funcname});
  if (const auto kind = aggregate_named(name)) return bind_aggregate(*kind, name, call, scope);
  const auto ambient = kAmbients.find(name);
  Expr result = ambient != kAmbients.end() && call.n_args == 0
                    ? make_ambient(ambient->second)
                    : make_call(scope.binding, name, bind_arguments(call, scope));
  if (call.agg_star != 0 || call.agg_distinct != 0)
    fail_at(call.location, state::kWrongObjectType,
            std::string(name) + " is not an aggregate function");
  return result;
}

std::string name_of(const PgQuery__SQLValueFunction& node) {
  std::string_view name =
      protobuf_c_enum_descriptor_get_value(&pg_query__sqlvalue_function_op__descriptor, node.op)
          ->name;
  consume(name, "SVFOP_");
  return lowercase(name);
}

Expr bind_ambient(const PgQuery__SQLValueFunction* node) {
  const std::string name = name_of(open(node, {"op", "typmod"}));
  const auto ambient = kAmbients.find(name);
  if (ambient == kAmbients.end())
    unsupported(name.ends_with("_n") ? "a precision for the current time" : uppercase(name));
  return make_ambient(ambient->second);
}

}  // namespace ikada::sql
