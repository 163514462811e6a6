#include "sql/binder/clauses.h"
#include "sql/binder/typing.h"
#include "sql/catalog/catalog.h"
#include "sql/limits.h"

namespace ikada::sql {
namespace {

std::optional<std::string_view> bare_name(const Node* node) {
  if (!is(node, PG_QUERY__NODE__NODE_COLUMN_REF) || node->column_ref->n_fields != 1) return {};
  return string_in(node->column_ref->fields[0]);
}

// The output that an item of ORDER BY or GROUP BY names, or gives the position of.
std::optional<size_t> find_output(const Node* node, const Query& query, const std::string& clause) {
  if (is(node, PG_QUERY__NODE__NODE_A_CONST)) {
    const PgQuery__AConst& constant = *node->a_const;
    if (constant.isnull != 0 || constant.val_case != PG_QUERY__A__CONST__VAL_IVAL)
      fail_at(constant.location, state::kSyntax, "non-integer constant in " + clause);
    const auto position = static_cast<size_t>(constant.ival->ival) - 1;
    if (position < query.names.size()) return position;
    fail_at(constant.location, state::kBadColumnReference,
            clause + " position " + literal_text(*node) + " is not in select list");
  }
  std::optional<size_t> found;
  for (size_t i = 0; i < query.names.size(); ++i) {
    if (query.names[i] != bare_name(node)) continue;
    if (found && query.outputs[*found] != query.outputs[i])
      throw Error(state::kAmbiguousColumn,
                  clause + ' ' + in_quotes(query.names[i]) + " is ambiguous");
    found = i;
  }
  return found;
}

size_t bind_sort_output(const Node* node, const Scope& scope) {
  Query& query = scope.query;
  if (const auto output = find_output(node, query, "ORDER BY")) return *output;
  Expr expr = bind_expression(node, scope);
  const size_t output = std::ranges::find(query.outputs, expr) - query.outputs.begin();
  if (output < query.outputs.size()) return output;
  if (query.distinct) {
    throw Error(state::kBadColumnReference,
                "for SELECT DISTINCT, ORDER BY expressions must appear in select list");
  }
  query.outputs.push_back(std::move(expr));
  return output;
}

void bind_order(Nodes items, const Scope& scope) {
  for (const Node* item : items) {
    const auto& sort = open(item->sort_by, {"node", "sortby_dir", "sortby_nulls"});
    const bool descending = sort.sortby_dir == PG_QUERY__SORT_BY_DIR__SORTBY_DESC;
    const bool nulls_first = sort.sortby_nulls == PG_QUERY__SORT_BY_NULLS__SORTBY_NULLS_DEFAULT
                                 ? descending
                                 : sort.sortby_nulls == PG_QUERY__SORT_BY_NULLS__SORTBY_NULLS_FIRST;
    const size_t output = bind_sort_output(sort.node, scope);
    settle(scope.binding, scope.query.outputs[output]);
    scope.query.order.push_back({output, {descending, nulls_first}});
  }
}

bool is_aggregate(const Query& query, Slot slot) {
  return std::ranges::contains(query.aggregates, slot, &Aggregate::slot);
}

// Here a column of the input comes before an output of the same name.
Expr bind_group_key(const Node* node, const Scope& scope) {
  Query& query = scope.query;
  const bool names_input = std::ranges::any_of(scope.names.columns, [&](const NamedColumn& column) {
    return column.name == bare_name(node);
  });
  const auto output = names_input ? std::nullopt : find_output(node, query, "GROUP BY");
  if (!output) return bind_expression(node, scope.in("GROUP BY"));
  Expr& key = query.outputs[*output];
  if (key.reads([&](Slot slot) { return is_aggregate(query, slot); }))
    throw Error(state::kGrouping, "aggregate functions are not allowed in GROUP BY");
  settle(scope.binding, key);
  return key;
}

bool is_group_key(const Query& query, Slot slot) {
  return std::ranges::any_of(query.group_by, [&](const Expr& key) {
    return key.as<SlotRef>() != nullptr && key.as<SlotRef>()->slot == slot;
  });
}

// Grouping by a table's primary key fixes all its columns.
bool is_fixed_in_group(const Query& query, Slot slot) {
  if (is_group_key(query, slot) || is_aggregate(query, slot) || query.outer_slots.contains(slot))
    return true;
  return std::ranges::any_of(query.from.items, [&](const FromItem& item) {
    const Index* key = item.table() != nullptr ? item.table()->primary_key() : nullptr;
    return key != nullptr && item.fills(slot) &&
           std::ranges::all_of(key->columns, [&](uint16_t column) {
             return is_group_key(query, item.slots[column]);
           });
  });
}

void check_grouped(const Expr& expr, const Scope& scope) {
  scope.binding.catalog.pacer().breathe();
  if (std::ranges::contains(scope.query.group_by, expr)) return;
  for (const Expr& arg : expr.args) check_grouped(arg, scope);
  if (expr.as<SlotRef>() == nullptr || is_fixed_in_group(scope.query, expr.as<SlotRef>()->slot))
    return;
  std::string name;
  for (const NamedColumn& column : scope.names.columns) {
    if (column.value.op == expr.op) name = column.table + '.' + column.name;
  }
  throw Error(state::kGrouping,
              "column " + in_quotes(name) +
                  " must appear in the GROUP BY clause or be used in an aggregate function");
}

std::optional<Expr> bind_count(const Node* node, const Scope& scope) {
  if (node == nullptr) return {};
  Expr count = convert_for(scope.binding, bind_expression(node, scope), Type::kInt8, scope.clause);
  if (count.reads([&](Slot slot) { return !scope.query.outer_slots.contains(slot); })) {
    throw Error(state::kBadColumnReference,
                "argument of " + std::string(scope.clause) + " must not contain variables");
  }
  return count;
}

// Makes the list the query's only item, and its columns the outputs.
Names bind_values(const PgQuery__SelectStmt& select, Binding& binding, Query& query,
                  const Scope* outer) {
  Names names;
  const Scope scope{binding, query, names, outer, "VALUES"};
  ListedRows listed;
  for (const Nodes row : rows_of(select)) {
    Exprs& values = listed.rows.emplace_back();
    for (const Node* node : row) values.push_back(bind_expression(node, scope));
  }
  std::vector<SizedType> types;
  for (size_t i = 0; i < listed.rows.front().size(); ++i) {
    std::vector<Expr*> column;
    column.reserve(listed.rows.size());
    for (Exprs& row : listed.rows) column.push_back(&row[i]);
    types.push_back(unify(binding, column, "VALUES"));
  }
  for (const Expr& column : add_item({std::move(listed), "", {}, !query.outer_slots.empty()}, types,
                                     binding, query.from)) {
    query.outputs.push_back(scope.use(column, scope));
    query.names.push_back("column" + std::to_string(query.outputs.size()));
    names.columns.push_back({"", query.names.back(), column});
  }
  return names;
}

void bind_clauses(const PgQuery__SelectStmt& select, const Scope& scope) {
  Query& query = scope.query;
  query.distinct = select.n_distinct_clause > 0;
  if (query.distinct && !is(select.distinct_clause[0], PG_QUERY__NODE__NODE__NOT_SET))
    unsupported("DISTINCT ON");
  if (select.limit_option == PG_QUERY__LIMIT_OPTION__LIMIT_OPTION_WITH_TIES)
    unsupported("WITH TIES");
  limit_width(select.n_sort_clause, "items of ORDER BY");
  limit_width(select.n_group_clause, "items of GROUP BY");
  bind_targets({select.target_list, select.n_target_list}, scope, query.outputs, query.names);
  bind_conjuncts(select.where_clause, scope.in("WHERE"), query.from.conditions);
  if (select.having_clause != nullptr)
    query.having = bind_condition(select.having_clause, scope, "HAVING");
  bind_order({select.sort_clause, select.n_sort_clause}, scope);
  for (const Node* key : Nodes(select.group_clause, select.n_group_clause))
    settle(scope.binding, query.group_by.emplace_back(bind_group_key(key, scope)));
  query.offset = bind_count(select.limit_offset, scope.in("OFFSET"));
  query.limit = bind_count(select.limit_count, scope.in("LIMIT"));
  for (Expr& output : query.outputs) {
    if (query.distinct) settle(scope.binding, output);
    if (query.grouped()) check_grouped(output, scope);
  }
  if (query.having) check_grouped(*query.having, scope);
}

}  // namespace

QueryId bind_select(const Node* node, Binding& binding, const Scope* outer) {
  const Deeper deeper(binding);
  const auto& select = open(expect(node, PG_QUERY__NODE__NODE_SELECT_STMT).select_stmt,
                            {"distinct_clause", "target_list", "from_clause", "where_clause",
                             "group_clause", "having_clause", "values_lists", "sort_clause",
                             "limit_offset", "limit_count", "limit_option"});
  const QueryId id = binding.new_query();
  Query& query = binding.query(id);
  const Names names =
      select.n_values_lists > 0
          ? bind_values(select, binding, query, outer)
          : bind_from({select.from_clause, select.n_from_clause}, binding, query, outer);
  bind_clauses(select, {binding, query, names, outer});
  return id;
}

QueryId bind_subquery(const Node* node, Binding& binding, const Scope* outer) {
  const QueryId id = bind_select(node, binding, outer);
  for (Expr& output : binding.query(id).outputs) settle(binding, output);
  return id;
}

void bind_targets(Nodes targets, const Scope& scope, Exprs& values,
                  std::vector<std::string>& names) {
  for (const Node* node : targets) {
    const auto& target = open(node->res_target, {"name", "val"});
    if (const auto columns = scope.expand_star(target.val)) {
      for (const NamedColumn& column : *columns) {
        values.push_back(column.value);
        names.push_back(column.name);
      }
    } else {
      values.push_back(bind_expression(target.val, scope));
      names.push_back(*target.name != '\0' ? target.name : heading_for(target.val));
    }
    limit_width(values.size());
  }
}

std::vector<Nodes> rows_of(const PgQuery__SelectStmt& values) {
  std::vector<Nodes> rows;
  for (const Node* row : Nodes(values.values_lists, values.n_values_lists)) {
    if (rows.emplace_back(items_in(row)).size() != rows.front().size())
      throw Error(state::kSyntax, "VALUES lists must all be the same length");
  }
  limit_width(rows.front().size());
  return rows;
}

std::vector<SizedType> output_types(const Query& query) {
  std::vector<SizedType> types(query.names.size());
  for (size_t i = 0; i < types.size(); ++i) types[i] = query.outputs[i].type;
  return types;
}

}  // namespace ikada::sql
