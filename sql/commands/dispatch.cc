#include <array>

#include "sql/binder/binder.h"
#include "sql/commands/commands.h"

namespace ikada::sql {
namespace {

// A short text can make a large plan, through a wide table, a view or a number such as 1e99999.
constexpr size_t kMaxKeptPlanBytesBeyondTree = 256 * kKiB;

const Fields kExplainFields{{"QUERY PLAN", {Type::kText}}};

bool is_modification(const Node& node) {
  return is(&node, PG_QUERY__NODE__NODE_INSERT_STMT) ||
         is(&node, PG_QUERY__NODE__NODE_UPDATE_STMT) || is(&node, PG_QUERY__NODE__NODE_DELETE_STMT);
}

bool is_explain(const Node& node) { return is(&node, PG_QUERY__NODE__NODE_EXPLAIN_STMT); }

bool has_plan(const Node& node) {
  return is(&node, PG_QUERY__NODE__NODE_SELECT_STMT) || is_modification(node) || is_explain(node);
}

const Node& planned_part(const Source& source) {
  const Node& node = source.node();
  if (!is_explain(node)) return node;
  if (node.explain_stmt->n_options > 0) unsupported("EXPLAIN with options");
  return *open(node.explain_stmt, {"query"}).query;
}

// Looking the relations up again also makes the transaction depend on them.
bool is_current(const Plan& plan, Catalog& catalog) {
  return std::ranges::all_of(plan.statement.relations, [&](const RelationPtr& relation) {
    return catalog.find(relation->name) == relation;
  });
}

std::shared_ptr<const Plan> plan_for(Source& source, std::span<const Type> declared,
                                     Catalog& catalog) {
  // Held here, since another session may replace it while this one waits for the catalog.
  std::shared_ptr<const Plan> cached = source.plan;
  const bool fits = cached && (std::ranges::equal(declared, source.declared) ||
                               std::ranges::equal(declared, cached->statement.parameters));
  if (fits && is_current(*cached, catalog)) return cached;
  const std::vector<Type> types(declared.begin(), declared.end());
  auto plan = std::make_shared<const Plan>(
      bind_statement(planned_part(source), source.tree->text(), catalog, types), catalog.pacer());
  if (plan->statement.bytes <= source.tree->bytes() + kMaxKeptPlanBytesBeyondTree) {
    source.plan = plan;
    source.declared = types;
  }
  return plan;
}

std::string run_plan(const Plan& plan, const Row& parameters, Context& context) {
  Execution execution(plan, context.transaction, parameters, context.ambient);
  if (plan.statement.fields) context.outbox.begin_rows(*plan.statement.fields);
  size_t count = 0;
  const auto send = [&](Row& row) {
    return context.outbox.send_row(std::move(row)), ++count, true;
  };
  if (!plan.statement.modification) {
    run_query(plan.statement.root, execution, send);
    return "SELECT " + std::to_string(count);
  }
  constexpr std::array kTags{"INSERT 0 ", "UPDATE ", "DELETE "};
  return kTags.at(static_cast<size_t>(plan.statement.modification->kind)) +
         std::to_string(run_modification(execution, send));
}

[[noreturn]] void result_has_changed() {
  Error error(state::kNotSupported, "cached plan must not change result type");
  error.routine = "RevalidateCachedQuery";  // or JDBC would never prepare the statement again
  throw std::move(error);
}

std::string run_planned(const Call& call, Context& context) {
  const std::shared_ptr<const Plan> plan = plan_for(call.source, call.types, context.catalog);
  if (plan->statement.parameters.size() > call.parameters.size())
    throw Error(state::kUndefinedParameter,
                "there is no parameter $" + std::to_string(plan->statement.parameters.size()));
  if (is_explain(call.source.node())) {
    context.outbox.begin_rows(kExplainFields);
    for (std::string& line : explain(*plan)) context.outbox.send_row({std::move(line)});
    return "EXPLAIN";
  }
  if (call.expected != nullptr && *call.expected != plan->statement.fields) result_has_changed();
  return run_plan(*plan, call.parameters, context);
}

std::string answer(const Inquiry& inquiry, Context& context) {
  std::vector<Row> rows = inquiry.answer(context);
  context.outbox.begin_rows(inquiry.fields);
  for (Row& row : rows) context.outbox.send_row(std::move(row));
  return "SELECT " + std::to_string(rows.size());
}

}  // namespace

bool writes(const Node& statement) {
  if (is(&statement, PG_QUERY__NODE__NODE_COPY_STMT)) return statement.copy_stmt->is_from != 0;
  return is_modification(statement) || !has_plan(statement);
}

std::vector<Type> as_declared(std::span<const Type> declared) {
  std::vector<Type> types(declared.begin(), declared.end());
  std::ranges::replace(types, Type::kUnknown, Type::kText);
  return types;
}

std::optional<Description> describe_unplanned(const Source& source,
                                              std::span<const Type> declared) {
  if (!source.inquiry && has_plan(source.node())) return {};
  Description description{as_declared(declared)};
  if (source.inquiry) description.fields = source.inquiry->fields;
  return description;
}

Description describe_planned(Source& source, std::span<const Type> declared, Catalog& catalog) {
  const std::shared_ptr<const Plan> plan = plan_for(source, declared, catalog);
  return {plan->statement.parameters,
          is_explain(source.node()) ? kExplainFields : plan->statement.fields};
}

std::string run_command(const Call& call, Context& context) {
  const Node& node = call.source.node();
  if (call.source.inquiry) return answer(*call.source.inquiry, context);
  if (has_plan(node)) return run_planned(call, context);
  switch (node.node_case) {
    case PG_QUERY__NODE__NODE_COPY_STMT:
      return copy(node.copy_stmt, call.source.tree->text(), context);
    case PG_QUERY__NODE__NODE_CREATE_STMT:
      return create_table(node.create_stmt, context);
    case PG_QUERY__NODE__NODE_ALTER_TABLE_STMT:
      return alter_table(node.alter_table_stmt, context);
    case PG_QUERY__NODE__NODE_INDEX_STMT:
      return create_index(node.index_stmt, context);
    case PG_QUERY__NODE__NODE_VIEW_STMT:
      return create_view(call.source, context);
    case PG_QUERY__NODE__NODE_DROP_STMT:
      return drop(node.drop_stmt, context);
    case PG_QUERY__NODE__NODE_TRUNCATE_STMT:
      return truncate(node.truncate_stmt, context);
    case PG_QUERY__NODE__NODE_VACUUM_STMT:
      return vacuum(node.vacuum_stmt, context);
    case PG_QUERY__NODE__NODE_CREATEDB_STMT:
      return create_database(node.createdb_stmt, context);
    case PG_QUERY__NODE__NODE_DROPDB_STMT:
      return drop_database(node.dropdb_stmt, context);
    default:
      unsupported(node);
  }
}

}  // namespace ikada::sql
