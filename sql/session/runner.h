#pragma once

#include "base/random.h"
#include "sql/commands/commands.h"
#include "sql/session/settings.h"

namespace ikada::sql {

// Runs a session's statements in its current transaction, which it starts when one is needed. As
// long as the client has seen nothing of a transaction, a conflict only makes it start over.
class Runner {
 public:
  struct Identity {
    std::string user;
    std::string database;
    uint32_t local_node = 0;
  };

  Runner(Store& store, std::shared_ptr<Database> database, const Settings& settings,
         Identity identity)
      : store_(store),
        database_(std::move(database)),
        settings_(settings),
        identity_(std::move(identity)) {}

  Description describe(Source& source, std::span<const Type> declared);
  std::string run(const Call& call, Peer& peer, bool then_commit);

  // Either way there is no transaction afterwards.
  void commit();
  void roll_back() { work_.reset(); }

  bool has_run_statements() const { return work_ && work_->observed; }

 private:
  struct Work {
    Work(Store& store, Database& database, ReadOptions options)
        : transaction(store, database.partition, options), catalog(database, transaction) {}

    Transaction transaction;
    Catalog catalog;
    std::chrono::system_clock::time_point started = std::chrono::system_clock::now();
    bool observed = false;  // the client has seen something of it
  };

  void with_retries(const Node& statement, absl::FunctionRef<void(Work&)> body);
  std::optional<Error> attempt(absl::FunctionRef<void(Work&)> body);
  Work& work_for(const Node& statement);
  Value ambient(Ambient which) const;

  Store& store_;
  std::shared_ptr<Database> database_;
  const Settings& settings_;
  Identity identity_;
  Random random_{fresh_seed()};
  std::optional<Work> work_;
};

}  // namespace ikada::sql
