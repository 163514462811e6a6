#include <array>
#include <utility>

#include "sql/binder/clauses.h"
#include "sql/binder/typing.h"
#include "sql/catalog/catalog.h"
#include "sql/limits.h"
#include "sql/parser/parser.h"

namespace ikada::sql {
namespace {

// A FROM item, or a join of several.
struct Joined {
  From from;
  Names names;
};

template <class T>
void move_onto(std::vector<T>& to, std::vector<T>& from) {
  std::ranges::move(from, std::back_inserter(to));
}

void cross_join(From& left, From& right) {
  move_onto(left.items, right.items);
  move_onto(left.conditions, right.conditions);
  limit_count(left.items.size(), kMaxJoinedTables, "tables in one join", state::kTooComplex);
}

Names renamed(Names names, const PgQuery__Alias* node) {
  if (node == nullptr) return names;
  const auto& alias = open(node, {"aliasname", "colnames"});
  if (alias.n_colnames > names.columns.size())
    throw Error(state::kBadColumnReference,
                "table " + in_quotes(alias.aliasname) + " has fewer columns than are named");
  names.tables = {alias.aliasname};
  for (NamedColumn& column : names.columns) column.table = alias.aliasname;
  for (size_t i = 0; i < alias.n_colnames; ++i)
    names.columns[i].name = string_in(alias.colnames[i]);
  return names;
}

// Such a subquery's tables can join those around it directly, and so keep the use of their indexes.
bool only_picks_columns(const Query& query) {
  const auto is_own_column = [&](const Expr& output) {
    return output.as<SlotRef>() != nullptr &&
           !query.outer_slots.contains(output.as<SlotRef>()->slot);
  };
  return !query.from.items.empty() && !query.grouped() && !query.distinct && query.order.empty() &&
         !query.limit && !query.offset && std::ranges::all_of(query.outputs, is_own_column);
}

NamedColumn& column_for_using(Names& names, std::string_view name) {
  const auto matches = [&](const NamedColumn& column) {
    return column.name == name && !column.needs_qualifying;
  };
  const auto count = std::ranges::count_if(names.columns, matches);
  if (count == 1) return *std::ranges::find_if(names.columns, matches);
  throw Error(count == 0 ? state::kUndefinedColumn : state::kAmbiguousColumn,
              "column " + in_quotes(name) + " of USING must be once on each side of the join");
}

class FromBinder {
 public:
  FromBinder(Binding& binding, Query& query, const Scope* outer)
      : binding_(binding), query_(query), outer_(outer) {}

  Joined bind(const Node* node) {
    const Deeper deeper(binding_);
    if (is(node, PG_QUERY__NODE__NODE_JOIN_EXPR)) return bind_join(node->join_expr);
    Joined item = bind_single(node);
    earlier_.tables.push_back(item.names.tables.front());
    earlier_.columns.insert(earlier_.columns.end(), item.names.columns.begin(),
                            item.names.columns.end());
    return item;
  }

 private:
  Joined bind_single(const Node* node) {
    if (is(node, PG_QUERY__NODE__NODE_RANGE_VAR)) return bind_relation(node->range_var);
    if (is(node, PG_QUERY__NODE__NODE_RANGE_FUNCTION)) return bind_series(node->range_function);
    const auto& derived = open(expect(node, PG_QUERY__NODE__NODE_RANGE_SUBSELECT).range_subselect,
                               {"subquery", "alias"});
    const Names none;
    const Scope between{binding_, query_, none, outer_};
    Joined item =
        from_query(bind_subquery(derived.subquery, binding_, &between), derived.alias->aliasname);
    item.names = renamed(std::move(item.names), derived.alias);
    return item;
  }

  Joined bind_relation(const PgQuery__RangeVar* name) {
    const RelationPtr relation = find_relation(binding_.catalog, name);
    Joined item;
    if (const View* view = relation->as<View>()) {
      binding_.statement.relations.push_back(relation);
      item = from_query(bind_view(*view), relation->name);
      for (size_t i = 0; i < view->columns.size(); ++i)
        item.names.columns[i].name = view->columns[i].name;
      item.names = renamed(std::move(item.names), name->alias);
    } else {
      item.names = add_table(relation, name->alias, binding_, item.from);
    }
    return item;
  }

  QueryId bind_view(const View& view) {
    const ParseTree tree(view.definition, binding_.catalog.pacer());
    binding_.count_bytes(tree.bytes());
    const View* const enclosing = std::exchange(binding_.view, &view);
    const QueryId id = bind_subquery(tree.statement(0).view_stmt->query, binding_, nullptr);
    binding_.view = enclosing;
    return id;
  }

  Joined from_query(QueryId id, const std::string& alias) {
    Query& query = binding_.query(id);
    Joined item{{}, {{alias}}};
    Exprs columns;
    if (only_picks_columns(query)) {
      item.from = std::exchange(query.from, {});
      columns = query.outputs;
    } else {
      columns = add_item({QueryRows{id}, alias, {}, !query.outer_slots.empty()},
                         output_types(query), binding_, item.from);
    }
    for (size_t i = 0; i < columns.size(); ++i)
      item.names.columns.push_back({alias, query.names[i], columns[i]});
    return item;
  }

  Exprs bind_series_bounds(const PgQuery__FuncCall& call) {
    const Scope scope{binding_, query_, earlier_, outer_, "functions in FROM"};
    Exprs bounds;
    for (const Node* arg : Nodes(call.args, call.n_args)) {
      const Expr& bound = bounds.emplace_back(bind_expression(arg, scope));
      if (bound.reads([&](Slot slot) { return !query_.outer_slots.contains(slot); }))
        unsupported("LATERAL");
      if (!can_cast(bound.type.id, Type::kInt8, Coercion::kImplicit))
        unsupported("generate_series over " + name_of(bound.type.id));
    }
    if (bounds.size() == 2) bounds.push_back({Constant{int64_t{1}}, {Type::kInt4}});
    if (bounds.size() != 3) no_such_function("generate_series", bounds);
    return bounds;
  }

  Joined bind_series(const PgQuery__RangeFunction* node) {
    const auto& range = open(node, {"functions", "alias"});
    const auto& call =
        open(expect(items_in(range.functions[0])[0], PG_QUERY__NODE__NODE_FUNC_CALL).func_call,
             {"funcname", "args"});
    const std::string function(builtin_name({call.funcname, call.n_funcname}));
    if (function != "generate_series") unsupported("the function " + function + " in FROM");
    binding_.count_source();
    Exprs bounds = bind_series_bounds(call);
    SizedType type{Type::kInt4};
    for (const Expr& bound : bounds) type.id = std::max(type.id, bound.type.id);
    for (Expr& bound : bounds) bound = convert(binding_, std::move(bound), type);

    const std::string alias = range.alias != nullptr ? range.alias->aliasname : function;
    const bool correlated = std::ranges::any_of(bounds, &Expr::reads_slots);
    Joined item;
    const Exprs columns = add_item({SeriesRows{std::move(bounds)}, alias, {}, correlated},
                                   {&type, 1}, binding_, item.from);
    item.names = renamed({{alias}, {{alias, alias, columns[0]}}}, range.alias);
    return item;
  }

  // Returns the merged column, which has the value of the side whose rows are all kept.
  NamedColumn bind_using(std::string_view name, Names& left, Names& right, bool keeps_right,
                         Exprs& on) {
    NamedColumn& one = column_for_using(left, name);
    NamedColumn& other = column_for_using(right, name);
    one.needs_qualifying = other.needs_qualifying = true;
    const Scope scope{binding_, query_, left};
    Exprs sides = list_of(scope.use(one.value, scope), scope.use(other.value, scope));
    Exprs merged = sides;
    unify(binding_, std::array{&merged.front(), &merged.back()}, "JOIN/USING");
    on.push_back(make_comparison(binding_, "=", std::move(sides[0]), std::move(sides[1])));
    return {"", std::string(name), std::move(merged[keeps_right ? 1 : 0])};
  }

  Joined bind_join(const PgQuery__JoinExpr* node) {
    const auto& join = open(node, {"jointype", "larg", "rarg", "using_clause", "quals"});
    if (join.jointype == PG_QUERY__JOIN_TYPE__JOIN_FULL) unsupported("FULL JOIN");
    const bool keeps_right = join.jointype == PG_QUERY__JOIN_TYPE__JOIN_RIGHT;
    Joined left = bind(join.larg);
    Joined right = bind(join.rarg);
    Names names;
    Exprs on;
    for (const Node* name : Nodes(join.using_clause, join.n_using_clause))
      names.columns.push_back(
          bind_using(string_in(name), left.names, right.names, keeps_right, on));
    names.append(left.names);
    names.append(right.names);
    bind_conjuncts(join.quals, {binding_, query_, names, outer_, "JOIN/ON"}, on);

    if (keeps_right) std::swap(left.from, right.from);
    const bool inner = join.jointype == PG_QUERY__JOIN_TYPE__JOIN_INNER;
    move_onto(inner ? right.from.conditions : make_optional(right.from).on, on);
    cross_join(left.from, right.from);
    return {std::move(left.from), std::move(names)};
  }

  // Makes one optional item of a side of a join.
  FromItem& make_optional(From& side) {
    if (side.items.size() > 1) nest(side);
    FromItem& item = side.items.front();
    item.optional = true;
    item.on = std::exchange(side.conditions, {});
    return item;
  }

  // The nested query's outputs go back into the slots that they came from.
  void nest(From& side) {
    const QueryId id = binding_.new_query();
    Query& nested = binding_.query(id);
    FromItem item{QueryRows{id}, "", {}, !query_.outer_slots.empty()};
    for (FromItem& part : side.items)
      item.slots.insert(item.slots.end(), part.slots.begin(), part.slots.end());
    std::ranges::sort(item.slots);
    for (const Slot slot : item.slots) nested.outputs.push_back({SlotRef{slot}});
    nested.names.resize(nested.outputs.size());
    nested.outer_slots = query_.outer_slots;
    nested.from = std::exchange(side, {{std::move(item)}});
  }

  Binding& binding_;
  Query& query_;
  const Scope* outer_;
  Names earlier_;  // which a function in FROM could see, as if it were LATERAL
};

}  // namespace

Names bind_from(Nodes items, Binding& binding, Query& query, const Scope* outer) {
  FromBinder binder(binding, query, outer);
  Names names;
  for (const Node* node : items) {
    Joined item = binder.bind(node);
    names.append(item.names);
    cross_join(query.from, item.from);
  }
  return names;
}

Names add_table(const RelationPtr& relation, const PgQuery__Alias* alias, Binding& binding,
                From& from) {
  binding.count_source();
  binding.statement.relations.push_back(relation);
  std::span<const Column> columns = relation->columns();
  const std::vector<Slot> slots = binding.new_slots(columns.size() + 1);
  if (binding.view != nullptr)
    columns = columns.first(
        std::ranges::find(binding.view->dependencies, relation->name, &Dependency::name)->columns);
  Names names = renamed(names_of(relation->name, columns, slots.front()), alias);
  from.items.push_back({TableRows{relation}, names.tables.front(), slots});
  return names;
}

Exprs add_item(FromItem item, std::span<const SizedType> types, Binding& binding, From& from) {
  item.slots = binding.new_slots(types.size());
  Exprs columns;
  for (size_t i = 0; i < types.size(); ++i) columns.push_back({SlotRef{item.slots[i]}, types[i]});
  from.items.push_back(std::move(item));
  return columns;
}

}  // namespace ikada::sql
