// CREATE TABLE, INDEX and VIEW, and ALTER TABLE.

#include "sql/binder/binder.h"
#include "sql/commands/table_editor.h"

namespace ikada::sql {
namespace {

const std::map<std::string_view, Type> kSerialTypes{
    {"smallserial", Type::kInt2}, {"serial2", Type::kInt2},   {"serial", Type::kInt4},
    {"serial4", Type::kInt4},     {"bigserial", Type::kInt8}, {"serial8", Type::kInt8},
};

struct KeyConstraint {
  std::string name;
  IndexKind kind;
  std::vector<std::string> columns;
};

void check_storage_options(Nodes options) {
  for (const Node* node : options) {
    const std::string_view name = open(node->def_elem, {"defname", "arg"}).defname;
    if (name != "fillfactor") unsupported("the storage parameter " + in_quotes(name));
  }
}

bool reads_session(const Expr& expr) {
  return expr.as<Ambient>() != nullptr || std::ranges::any_of(expr.args, reads_session);
}

bool is_now(const Expr& expr) {
  if (expr.type.id != Type::kTimestamp) return false;
  if (expr.as<Coercion>() == nullptr) return expr.as<Ambient>() != nullptr;
  const bool rounds_by_itself = *expr.as<Coercion>() == Coercion::kExplicit && expr.type.size >= 0;
  return !rounds_by_itself && is_now(expr.args[0]);
}

// Reads the columns and constraints of a statement into an editor.
class Elements {
 public:
  Elements(TableEditor& editor, Context& context) : editor_(editor), context_(context) {}

  void add(const Node* element) {
    if (is(element, PG_QUERY__NODE__NODE_CONSTRAINT)) return add_key(*element->constraint, nullptr);
    const auto& definition = open(expect(element, PG_QUERY__NODE__NODE_COLUMN_DEF).column_def,
                                  {"colname", "type_name", "is_local", "constraints"});
    Column column = typed_column(definition);
    std::optional<bool> said_not_null;
    if (column.default_kind == DefaultKind::kSerial) said_not_null = true;
    for (const Node* node : Nodes(definition.constraints, definition.n_constraints))
      add_constraint(*node->constraint, column, said_not_null);
    column.not_null = said_not_null.value_or(false);
    editor_.add_column(std::move(column));
  }

  // A key may name columns that follow it. The primary key goes first, since it moves the rows.
  void finish() {
    for (const IndexKind kind : {IndexKind::kPrimaryKey, IndexKind::kUniqueConstraint}) {
      for (const KeyConstraint& key : keys_) {
        if (key.kind == kind) editor_.add_index(key.name, kind, key.columns);
      }
    }
    editor_.save();
  }

 private:
  static Column typed_column(const PgQuery__ColumnDef& definition) {
    const PgQuery__TypeName& type = *definition.type_name;
    const auto serial = kSerialTypes.find(builtin_name({type.names, type.n_names}));
    if (serial == kSerialTypes.end()) return {definition.colname, bind_type(&type)};
    open(&type, {"names", "typemod"});
    return {
        .name = definition.colname, .type = {serial->second}, .default_kind = DefaultKind::kSerial};
  }

  void add_constraint(const PgQuery__Constraint& constraint, Column& column,
                      std::optional<bool>& not_null) {
    const bool forbids_null = constraint.contype == PG_QUERY__CONSTR_TYPE__CONSTR_NOTNULL;
    if (forbids_null || constraint.contype == PG_QUERY__CONSTR_TYPE__CONSTR_NULL) {
      open(&constraint, {"contype", "conname"});
      if (std::exchange(not_null, forbids_null) == !forbids_null)
        throw Error(state::kSyntax,
                    "conflicting NULL/NOT NULL declarations for column " + in_quotes(column.name));
    } else if (constraint.contype == PG_QUERY__CONSTR_TYPE__CONSTR_DEFAULT) {
      set_default(*open(&constraint, {"contype", "conname", "raw_expr"}).raw_expr, column);
    } else {
      add_key(constraint, &column);
    }
  }

  void set_default(const Node& node, Column& column) {
    if (column.default_kind != DefaultKind::kConstant || !column.default_value.empty())
      throw Error(state::kSyntax,
                  "multiple default values specified for column " + in_quotes(column.name));
    const Expr expr = bind_default(node, column, context_.catalog);
    const Plan nothing({}, context_.catalog.pacer());
    const Row no_parameters;
    Execution execution(nothing, context_.transaction, no_parameters, context_.ambient);
    column.value_in_older_rows = encode_value(evaluate(expr, execution));
    if (is_now(expr)) {
      column.default_kind = DefaultKind::kNow;
    } else if (reads_session(expr)) {
      unsupported("a default that is neither constant nor the current time");
    } else {
      column.default_value = column.value_in_older_rows;
    }
  }

  void add_key(const PgQuery__Constraint& node, const Column* column) {
    const bool primary = node.contype == PG_QUERY__CONSTR_TYPE__CONSTR_PRIMARY;
    if (!primary && node.contype != PG_QUERY__CONSTR_TYPE__CONSTR_UNIQUE)
      unsupported("the constraint ", pg_query__constr_type__descriptor, node.contype);
    const auto& key = open(&node, {"contype", "conname", "keys", "options"});
    check_storage_options({key.options, key.n_options});
    keys_.push_back(
        {key.conname, primary ? IndexKind::kPrimaryKey : IndexKind::kUniqueConstraint,
         column != nullptr ? std::vector{column->name} : strings_in({key.keys, key.n_keys})});
  }

  TableEditor& editor_;
  Context& context_;
  std::vector<KeyConstraint> keys_;
};

bool is_redundant(const PgQuery__AlterTableCmd& change, const Table& table, Context& context) {
  if (change.subtype != PG_QUERY__ALTER_TABLE_TYPE__AT_AddColumn) return false;
  const std::string_view name = change.def->column_def->colname;
  if (!table.find_column(name)) return false;
  fail_or_skip({state::kDuplicateColumn, "column " + in_quotes(name) + " already exists"},
               change.missing_ok != 0, context);
  return true;
}

std::vector<Column> view_columns(const Fields& fields, Nodes aliases) {
  if (aliases.size() > fields.size())
    throw Error(state::kSyntax, "CREATE VIEW specifies more column names than columns");
  std::vector<Column> columns;
  for (size_t i = 0; i < fields.size(); ++i) {
    const std::string name(i < aliases.size() ? string_in(aliases[i]) : fields[i].name);
    if (std::ranges::contains(columns, name, &Column::name)) duplicate_column(name);
    columns.push_back({name, fields[i].type});
  }
  return columns;
}

}  // namespace

bool claim_name(const std::string& name, bool tolerated, Context& context) {
  if (!context.catalog.find(name)) return true;
  fail_or_skip({state::kDuplicateTable, "relation " + in_quotes(name) + " already exists"},
               tolerated, context);
  return false;
}

std::string create_table(const PgQuery__CreateStmt* node, Context& context) {
  const auto& create = open(node, {"relation", "table_elts", "options", "if_not_exists"});
  check_storage_options({create.options, create.n_options});
  const std::string name = relation_name(create.relation);
  if (claim_name(name, create.if_not_exists != 0, context)) {
    TableEditor editor(context, name);
    Elements elements(editor, context);
    for (const Node* element : Nodes(create.table_elts, create.n_table_elts)) elements.add(element);
    elements.finish();
  }
  return "CREATE TABLE";
}

std::string alter_table(const PgQuery__AlterTableStmt* node, Context& context) {
  if (node->objtype != PG_QUERY__OBJECT_TYPE__OBJECT_TABLE)
    unsupported("ALTER ", pg_query__object_type__descriptor, node->objtype);
  if (node->missing_ok != 0) unsupported("ALTER TABLE IF EXISTS");
  const auto& alter = open(node, {"relation", "cmds", "objtype"});
  TableEditor editor(context, *find_table(context.catalog, alter.relation));
  Elements elements(editor, context);
  for (const Node* command : Nodes(alter.cmds, alter.n_cmds)) {
    const PgQuery__AlterTableType kind = command->alter_table_cmd->subtype;
    if (kind != PG_QUERY__ALTER_TABLE_TYPE__AT_AddColumn &&
        kind != PG_QUERY__ALTER_TABLE_TYPE__AT_AddConstraint)
      unsupported("ALTER TABLE with ", pg_query__alter_table_type__descriptor, kind);
    const auto& change = open(command->alter_table_cmd, {"subtype", "def", "missing_ok"});
    if (!is_redundant(change, editor.table(), context)) elements.add(change.def);
  }
  elements.finish();
  return "ALTER TABLE";
}

std::string create_index(const PgQuery__IndexStmt* node, Context& context) {
  const auto& create = open(node, {"idxname", "relation", "access_method", "index_params",
                                   "options", "unique", "if_not_exists"});
  if (std::string_view(create.access_method) != "btree")
    unsupported("the index method " + in_quotes(create.access_method));
  check_storage_options({create.options, create.n_options});
  std::vector<std::string> columns;
  for (const Node* element : Nodes(create.index_params, create.n_index_params)) {
    const auto& column = open(element->index_elem, {"name", "ordering"});
    if (column.ordering == PG_QUERY__SORT_BY_DIR__SORTBY_DESC) unsupported("DESC in an index");
    columns.emplace_back(column.name);
  }
  TableEditor editor(context, *find_table(context.catalog, create.relation));
  if (create.if_not_exists == 0 || claim_name(create.idxname, true, context)) {
    editor.add_index(create.idxname, create.unique != 0 ? IndexKind::kUnique : IndexKind::kPlain,
                     columns);
    editor.save();
  }
  return "CREATE INDEX";
}

std::string create_view(const Source& source, Context& context) {
  const auto& create = open(source.node().view_stmt, {"view", "aliases", "query"});
  const std::string name = relation_name(create.view);
  const BoundStatement query =
      bind_statement(*create.query, source.tree->text(), context.catalog, {});
  if (!query.parameters.empty())
    throw Error(state::kUndefinedParameter, "a view cannot have parameters");
  View view{std::string(source.tree->text_of(source.index)),
            view_columns(*query.fields, {create.aliases, create.n_aliases})};
  for (const RelationPtr& used : std::set(query.relations.begin(), query.relations.end()))
    view.dependencies.push_back({used->name, static_cast<uint16_t>(used->columns().size())});
  claim_name(name, false, context);
  context.catalog.put({name, static_cast<uint64_t>(context.transaction.new_id()), std::move(view)});
  return "CREATE VIEW";
}

}  // namespace ikada::sql
