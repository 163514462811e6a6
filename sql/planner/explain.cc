#include <array>

#include "sql/planner/plan.h"

namespace ikada::sql {
namespace {

std::string restrictions_of(const IndexPath& path, const Table& table) {
  std::string text;
  const auto add = [&](size_t position, std::string_view test) {
    text += (text.empty() ? "" : " AND ") + table.columns[path.index->columns[position]].name;
    text += test;
  };
  const size_t next = path.equal.size();
  for (size_t position = 0; position < next; ++position) add(position, " = ?");
  if (!path.one_of.empty() || path.among != nullptr) add(next, " IN (?)");
  if (path.lower.value != nullptr) add(next, path.lower.inclusive ? " >= ?" : " > ?");
  if (path.upper.value != nullptr) add(next, path.upper.inclusive ? " <= ?" : " < ?");
  return text.empty() ? text : " (" + text + ')';
}

std::string describe_scan(const Step& step) {
  const FromItem& item = *step.item;
  if (std::holds_alternative<QueryRows>(item.rows))
    return "Subquery Scan" + (item.alias.empty() ? "" : " on " + item.alias);
  if (std::holds_alternative<SeriesRows>(item.rows)) return "Function Scan on generate_series";
  if (std::holds_alternative<ListedRows>(item.rows)) return "Values Scan";
  const std::string& name = std::get<TableRows>(item.rows).relation->name;
  const std::string on = " on " + name + (item.alias == name ? "" : ' ' + item.alias);
  if (!step.path) return "Seq Scan" + on;
  return std::string(step.path->reverse ? "Index Scan Backward" : "Index Scan") + " using " +
         step.path->index->name + on + restrictions_of(*step.path, *item.table());
}

// Prints a pipeline as the tree that PostgreSQL would show for it.
class Explainer {
 public:
  explicit Explainer(const Plan& plan) : plan_(plan) {}

  std::vector<std::string> lines() && {
    constexpr std::array kVerbs{"Insert on ", "Update on ", "Delete on "};
    const std::optional<Modification>& change = plan_.statement.modification;
    if (change) add(0, kVerbs.at(static_cast<size_t>(change->kind)) + change->relation->name);
    add_query(plan_.statement.root, change ? 1 : 0);
    return std::move(lines_);
  }

 private:
  void add(size_t depth, const std::string& text) {
    lines_.push_back(depth == 0 ? text : std::string(6 * depth - 4, ' ') + "->  " + text);
  }

  void add_query(QueryId id, size_t depth) {
    const Query& query = plan_.statement.queries[id];
    const QueryPlan& plan = plan_.queries[id];
    if (query.limit || query.offset) add(depth++, "Limit");
    if (!query.order.empty() && !plan.presorted) add(depth++, "Sort");
    if (query.distinct) add(depth++, "Unique");
    if (query.grouped()) add(depth++, query.group_by.empty() ? "Aggregate" : "HashAggregate");
    add_joins(plan.steps, depth);
    add_subplans(query.outputs, depth + 1);
    add_subplans(query.from.conditions, depth + 1);
    for (const FromItem& item : query.from.items) add_subplans(item.on, depth + 1);
    for (const Aggregate& aggregate : query.aggregates)
      add_subplans({&aggregate.input, 1}, depth + 1);
    if (query.having) add_subplans({&*query.having, 1}, depth + 1);
  }

  void add_joins(std::span<const Step> steps, size_t depth) {
    if (steps.empty()) return add(depth, "Result");
    const Step& last = steps.back();
    if (steps.size() > 1 || last.item->optional) {
      const bool left = last.item->optional;
      const char* hash = left ? "Hash Left Join" : "Hash Join";
      const char* loop = left ? "Nested Loop Left Join" : "Nested Loop";
      add(depth++, last.keys.empty() ? loop : hash);
      add_joins(steps.first(steps.size() - 1), depth);
    }
    if (last.hashed) add(depth++, last.keys.empty() ? "Materialize" : "Hash");
    add(depth, describe_scan(last));
    if (const auto* nested = std::get_if<QueryRows>(&last.item->rows))
      add_query(nested->query, depth + 1);
  }

  void add_subplans(std::span<const Expr> exprs, size_t depth) {
    for (const Expr& expr : exprs) {
      add_subplans(expr.args, depth);
      const auto* subquery = expr.as<Subquery>();
      if (subquery == nullptr) continue;
      add(depth,
          plan_.statement.queries[subquery->query].outer_slots.empty() ? "InitPlan" : "SubPlan");
      add_query(subquery->query, depth + 1);
    }
  }

  const Plan& plan_;
  std::vector<std::string> lines_;
};

}  // namespace

std::vector<std::string> explain(const Plan& plan) { return Explainer(plan).lines(); }

}  // namespace ikada::sql
