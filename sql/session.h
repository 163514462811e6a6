#pragma once

#include <span>

#include "sql/engine.h"
#include "sql/peer.h"

namespace ikada::sql {

struct Source;

// One parsed statement. It is cheap to copy, and stays usable when tables change.
struct Statement {
  std::shared_ptr<Source> source;  // null for a prepared text that holds no statement
  Row literals;  // those that were lifted out of the text, so that its plan can be shared
};

struct Prepared {
  Statement statement;
  std::vector<Type> parameters;  // none is kUnknown
  std::optional<Fields> fields;  // nothing unless it calls Peer::begin_rows()
  size_t bytes = 0;              // about how much memory it holds
};

struct Setting {
  std::string name;
  std::string value;
};

// Its values are those of ReadyForQuery.
enum class TransactionStatus : char { kIdle = 'I', kOpen = 'T', kFailed = 'E' };

// One connection's database, settings and transaction. Apart from cancel(), it is used on its own
// fiber only. A call that fails throws an Error, after which the caller calls fail().
//
// Statements outside BEGIN and COMMIT form an implicit transaction, which lasts until sync(), or
// until the end of a statement run with `last`. A statement that is alone in it is retried after a
// conflict, so pass `last` whenever the statement ends a query string or a Sync follows it.
class Session {
 public:
  // `settings` are those of the start-up packet, without user, database and options.
  Session(Engine& engine, Fiber& fiber, std::string user, std::string_view database,
          std::span<const Setting> settings);
  ~Session();  // rolls back

  // The simple protocol. Empty if the text holds no statement. run() returns the command tag.
  std::vector<Statement> parse(std::string_view text);
  std::string run(const Statement& statement, Peer& peer, bool last);

  // The extended protocol. Parameters past `declared`, or declared kUnknown, are inferred. A portal
  // with a row limit keeps the surplus rows itself.
  Prepared prepare(std::string_view text, std::span<const Type> declared);
  std::string run(const Prepared& prepared, const Row& parameters, Peer& peer, bool last);

  // Throws an Error if the transaction has failed, unless `statement` would end it.
  void check_not_failed(const Statement& statement = {}) const;

  // Commits the implicit transaction, if there is one.
  void sync();

  // After any error, the caller's own too: rolls back, and leaves an explicit transaction failed.
  void fail();

  // Makes the running statement fail soon, if there is one. From any fiber of the same thread.
  void cancel();

  TransactionStatus status() const;
  uint64_t transactions_ended() const;

  // For ParameterStatus: the reported settings that are new or changed since the last call.
  std::vector<Setting> take_changed_settings();

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace ikada::sql
