// DROP, TRUNCATE and VACUUM, and making and dropping databases.

#include "sql/binder/binder.h"
#include "sql/catalog/databases.h"
#include "sql/commands/table_editor.h"
#include "sql/types/characters.h"

namespace ikada::sql {
namespace {

std::string kind_named(PgQuery__ObjectType type) {
  if (type == PG_QUERY__OBJECT_TYPE__OBJECT_TABLE) return "table";
  if (type == PG_QUERY__OBJECT_TYPE__OBJECT_VIEW) return "view";
  if (type == PG_QUERY__OBJECT_TYPE__OBJECT_INDEX) return "index";
  unsupported("DROP ", pg_query__object_type__descriptor, type);
}

void remove(const Relation& relation, Context& context) {
  if (relation.as<Table>() != nullptr) return TableEditor(context, relation).drop();
  if (relation.as<View>() != nullptr) return context.catalog.erase(relation.name);
  TableEditor editor(context, *context.catalog.find(relation.as<IndexOf>()->table));
  editor.drop_index(relation.name);
  editor.save();
}

// A view lists what its own views depend on too, so one pass finds them all.
void remove_dependents(const std::map<std::string, RelationPtr>& dropped, bool cascade,
                       Context& context) {
  for (const RelationPtr& relation : context.catalog.all()) {
    const View* view = relation->as<View>();
    if (view == nullptr) continue;
    const auto needed = std::ranges::find_if(
        view->dependencies, [&](const Dependency& on) { return dropped.contains(on.name); });
    if (needed == view->dependencies.end()) continue;
    if (!cascade)
      throw Error(state::kDependentObjects, "cannot drop " + needed->name + " because view " +
                                                relation->name + " depends on it");
    context.outbox.notify(state::kSuccess, "drop cascades to view " + relation->name);
    remove(*relation, context);
  }
}

}  // namespace

std::string drop(const PgQuery__DropStmt* node, Context& context) {
  const auto& statement = open(node, {"objects", "remove_type", "behavior", "missing_ok"});
  const std::string kind = kind_named(statement.remove_type);
  std::map<std::string, RelationPtr> dropped;
  for (const Node* object : Nodes(statement.objects, statement.n_objects)) {
    const std::string name = relation_name(items_in(object));
    const RelationPtr relation = context.catalog.find(name);
    if (!relation) {
      fail_or_skip({kind == "index" ? state::kUndefinedObject : state::kUndefinedTable,
                    kind + ' ' + in_quotes(name) + " does not exist"},
                   statement.missing_ok != 0, context);
    } else if (relation->kind() != kind) {
      throw Error(state::kWrongObjectType,
                  in_quotes(name) + " is of type " + relation->kind() + ", not " + kind);
    } else {
      dropped.emplace(name, relation);
    }
  }
  for (const auto& [name, relation] : dropped) remove(*relation, context);
  remove_dependents(dropped, statement.behavior == PG_QUERY__DROP_BEHAVIOR__DROP_CASCADE, context);
  return "DROP " + uppercase(kind);
}

// CASCADE follows foreign keys, and there are none.
std::string truncate(const PgQuery__TruncateStmt* node, Context& context) {
  const auto& statement = open(node, {"relations", "restart_seqs", "behavior"});
  for (const Node* name : Nodes(statement.relations, statement.n_relations)) {
    TableEditor editor(context, *find_table(context.catalog, name->range_var));
    editor.clear();
    if (statement.restart_seqs != 0) editor.restart_sequences();
    editor.save();
  }
  return "TRUNCATE TABLE";
}

// There are no dead rows to reclaim and no statistics to gather, whatever the options.
std::string vacuum(const PgQuery__VacuumStmt* node, Context& context) {
  const auto& statement = open(node, {"options", "rels", "is_vacuumcmd"});
  for (const Node* table : Nodes(statement.rels, statement.n_rels))
    find_relation(context.catalog, open(table->vacuum_relation, {"relation", "va_cols"}).relation);
  return statement.is_vacuumcmd != 0 ? "VACUUM" : "ANALYZE";
}

std::string create_database(const PgQuery__CreatedbStmt* node, Context& context) {
  if (node->n_options > 0) unsupported("CREATE DATABASE with options");
  create_database(context.transaction.store(), open(node, {"dbname"}).dbname);
  return "CREATE DATABASE";
}

// It never waits for other sessions, so FORCE, the one option, changes nothing.
std::string drop_database(const PgQuery__DropdbStmt* node, Context& context) {
  const std::string name = open(node, {"dbname", "missing_ok", "options"}).dbname;
  if (name == text_of(context.ambient(Ambient::kDatabase)))
    throw Error(state::kObjectInUse, "cannot drop the currently open database");
  if (!drop_database(context.transaction.store(), name))
    fail_or_skip(no_such_database(name), node->missing_ok != 0, context);
  return "DROP DATABASE";
}

}  // namespace ikada::sql
