#include <absl/cleanup/cleanup.h>

#include "sql/parser/literals.h"
#include "sql/session.h"

#include "sql/catalog/databases.h"
#include "sql/session/engine_parts.h"
#include "sql/session/runner.h"

namespace ikada::sql {
namespace {

using enum TransactionStatus;

// Nothing shorter has had the time to fill much memory.
constexpr Duration kLongCall = 50ms;

// Without a majority, the local replica's word is enough for a session that can only read stale.
DatabaseId locate(Store& store, std::string_view name, uint32_t local_node) {
  for (ReadOptions options;; options = {true, local_node}) {
    try {
      if (const std::optional<DatabaseId> id = find_database(store, name, options)) return *id;
      throw no_such_database(name);
    } catch (const Error& error) {
      if (error.code != state::kUnavailable || options.stale) throw;
    }
  }
}

bool ends_transaction(const Node& node) {
  if (!is(&node, PG_QUERY__NODE__NODE_TRANSACTION_STMT)) return false;
  const PgQuery__TransactionStmtKind kind = node.transaction_stmt->kind;
  return kind == PG_QUERY__TRANSACTION_STMT_KIND__TRANS_STMT_COMMIT ||
         kind == PG_QUERY__TRANSACTION_STMT_KIND__TRANS_STMT_ROLLBACK;
}

// The effect of these could not be rolled back.
bool stands_alone(const Node& node) {
  return is(&node, PG_QUERY__NODE__NODE_CREATEDB_STMT) ||
         is(&node, PG_QUERY__NODE__NODE_DROPDB_STMT) ||
         is(&node, PG_QUERY__NODE__NODE_DISCARD_STMT);
}

[[noreturn]] void not_alone() {
  throw Error(state::kActiveTransaction, "this statement cannot run inside a transaction block");
}

}  // namespace

// Keeps the state of the transaction block, and runs the statements that concern the session
// itself.
class Session::Parts {
 public:
  Parts(Engine::Parts& engine, Fiber& fiber, std::string user, std::string_view database,
        std::span<const Setting> at_start)
      : statements(engine.statements),
        store(engine.client, fiber),
        settings(user, at_start),
        runner_(store, engine.open(locate(store, database, engine.local_node)), settings,
                {std::move(user), std::string(database), engine.local_node}),
        engine_(engine) {}

  ~Parts() { engine_.may_have_freed_much = true; }

  // Keep the result until the call ends.
  auto watch_heap() {
    return absl::Cleanup([this, began = Instant::clock::now()] {
      engine_.may_have_freed_much |= Instant::clock::now() - began > kLongCall;
    });
  }

  Description describe(Source& source, std::span<const Type> declared) {
    const Node& node = admit(source);
    if (is(&node, PG_QUERY__NODE__NODE_VARIABLE_SHOW_STMT))
      return {as_declared(declared),
              Fields{{settings.show(node.variable_show_stmt->name).name, {Type::kText}}}};
    return runner_.describe(source, declared);
  }

  std::string run(const Call& call, Peer& peer, bool last) {
    const auto watch = watch_heap();
    if (!last) store.pacer().breathe();
    const Node& node = admit(call.source);
    const bool is_first = !std::exchange(has_begun_, true);
    if (stands_alone(node) && !is_first) not_alone();
    std::optional<std::string> tag = run_own(node, peer, is_first && last);
    const bool commits = (last || stands_alone(node)) && status == kIdle;
    if (!tag) tag = runner_.run(call, peer, commits);
    if (commits) commit();
    return std::move(*tag);
  }

  void commit() {
    status = kIdle;
    runner_.commit();
    end_transaction(true);
  }

  void roll_back(TransactionStatus afterwards) {
    status = afterwards;
    runner_.roll_back();
    end_transaction(false);
  }

  void check_not_failed(const Source* source) const {
    if (status != kFailed || (source != nullptr && ends_transaction(source->node()))) return;
    throw Error(state::kFailedTransaction,
                "current transaction is aborted, commands ignored until end of transaction block");
  }

  StatementCache& statements;
  Store store;
  Settings settings;
  TransactionStatus status = kIdle;
  uint64_t transactions_ended = 0;

 private:
  const Node& admit(const Source& source) const {
    check_not_failed(&source);
    return source.node();
  }

  void end_transaction(bool committed) {
    settings.end_transaction(committed);
    has_begun_ = false;
    ++transactions_ended;
  }

  std::optional<std::string> run_own(const Node& node, Peer& peer, bool is_alone) {
    switch (node.node_case) {
      case PG_QUERY__NODE__NODE_TRANSACTION_STMT:
        return ends_transaction(node) ? end(*node.transaction_stmt, peer)
                                      : begin(*node.transaction_stmt, peer);
      case PG_QUERY__NODE__NODE_VARIABLE_SET_STMT:
        return set(*node.variable_set_stmt, peer, is_alone);
      case PG_QUERY__NODE__NODE_VARIABLE_SHOW_STMT:
        return run_show(node.variable_show_stmt, settings, peer);
      case PG_QUERY__NODE__NODE_DEALLOCATE_STMT:
        return deallocate(open(node.deallocate_stmt, {"name"}).name, peer);
      case PG_QUERY__NODE__NODE_DISCARD_STMT:
        if (open(node.discard_stmt, {"target"}).target != PG_QUERY__DISCARD_MODE__DISCARD_ALL)
          unsupported("DISCARD ", pg_query__discard_mode__descriptor, node.discard_stmt->target);
        peer.deallocate({});
        settings.reset_all();
        return "DISCARD ALL";
      default:
        return {};
    }
  }

  std::string set(const PgQuery__VariableSetStmt& node, Peer& peer, bool is_alone) {
    if (is_alone && (node.is_local != 0 || std::string_view(node.name) == "TRANSACTION"))
      warn(peer, {state::kNoTransaction, "this SET has no effect outside a transaction block"});
    const bool must_stay_read_only = settings.read_only() && runner_.has_run_statements();
    std::string tag = run_set(&node, settings);
    if (must_stay_read_only && !settings.read_only())
      throw Error(state::kActiveTransaction,
                  "transaction read-write mode must be set before any query");
    return tag;
  }

  std::string begin(const PgQuery__TransactionStmt& node, Peer& peer) {
    const bool starts = node.kind == PG_QUERY__TRANSACTION_STMT_KIND__TRANS_STMT_START;
    if (!starts && node.kind != PG_QUERY__TRANSACTION_STMT_KIND__TRANS_STMT_BEGIN)
      unsupported(*node.gid != '\0' ? "two-phase commit" : "SAVEPOINT");
    if (status == kOpen)
      warn(peer, {state::kActiveTransaction, "there is already a transaction in progress"});
    set_transaction_modes({open(&node, {"kind", "options"}).options, node.n_options}, "", settings);
    status = kOpen;
    return starts ? "START TRANSACTION" : "BEGIN";
  }

  std::string end(const PgQuery__TransactionStmt& node, Peer& peer) {
    const bool wants_commit =
        open(&node, {"kind"}).kind == PG_QUERY__TRANSACTION_STMT_KIND__TRANS_STMT_COMMIT;
    if (status == kIdle) warn(peer, {state::kNoTransaction, "there is no transaction in progress"});
    if (wants_commit && status != kFailed) return commit(), "COMMIT";
    roll_back(kIdle);
    return "ROLLBACK";
  }

  static std::string deallocate(std::string_view name, Peer& peer) {
    peer.deallocate(name.empty() ? std::nullopt : std::optional(name));
    return name.empty() ? "DEALLOCATE ALL" : "DEALLOCATE";
  }

  void warn(Peer& peer, const Error& warning) const {
    if (settings.shows(Severity::kWarning)) peer.notify(Severity::kWarning, warning);
  }

  Runner runner_;
  Engine::Parts& engine_;
  bool has_begun_ = false;  // the transaction, implicit or not, has had a statement
};

Session::Session(Engine& engine, Fiber& fiber, std::string user, std::string_view database,
                 std::span<const Setting> settings)
    : parts_(std::make_unique<Parts>(*engine.parts_, fiber, std::move(user), database, settings)) {}

Session::~Session() = default;

std::vector<Statement> Session::parse(std::string_view text) {
  parts_->store.pacer().forget_cancel();
  const auto watch = parts_->watch_heap();
  return parts_->statements.parse_lifting_literals(text, parts_->store.pacer());
}

std::string Session::run(const Statement& statement, Peer& peer, bool last) {
  if (!last && status() == kIdle && stands_alone(statement.source->node())) not_alone();
  const std::vector<Type> types(statement.literals.size(), Type::kInt4);
  try {
    return parts_->run({*statement.source, types, statement.literals}, peer, last);
  } catch (Error& error) {
    if (!types.empty())
      error.position =
          position_as_written(error.position, statement.source->tree->text(), statement.literals);
    throw;
  }
}

Prepared Session::prepare(std::string_view text, std::span<const Type> declared) {
  parts_->store.pacer().forget_cancel();
  const auto watch = parts_->watch_heap();
  const std::vector<Statement> statements = parts_->statements.parse(text, parts_->store.pacer());
  if (statements.empty()) return {{}, as_declared(declared), {}, declared.size()};
  if (statements.size() > 1)
    throw Error(state::kSyntax, "cannot insert multiple commands into a prepared statement");
  Source& source = *statements.front().source;
  auto [parameters, fields] = parts_->describe(source, declared);
  const size_t bytes =
      source.bytes() + parameters.size() + (fields ? fields->size() * sizeof(Field) : 0);
  return {statements.front(), std::move(parameters), std::move(fields), bytes};
}

std::string Session::run(const Prepared& prepared, const Row& parameters, Peer& peer, bool last) {
  parts_->store.pacer().forget_cancel();
  return parts_->run(
      {*prepared.statement.source, prepared.parameters, parameters, &prepared.fields}, peer, last);
}

void Session::check_not_failed(const Statement& statement) const {
  parts_->check_not_failed(statement.source.get());
}

void Session::sync() {
  parts_->store.pacer().forget_cancel();
  if (parts_->status == kIdle) parts_->commit();
}

void Session::fail() { parts_->roll_back(parts_->status == kIdle ? kIdle : kFailed); }
void Session::cancel() { parts_->store.pacer().cancel(); }
TransactionStatus Session::status() const { return parts_->status; }
uint64_t Session::transactions_ended() const { return parts_->transactions_ended; }

std::vector<Setting> Session::take_changed_settings() { return parts_->settings.take_changed(); }

}  // namespace ikada::sql
