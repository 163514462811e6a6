#pragma once

#include <mutex>
#include <thread>

#include "dataplane/node.h"
#include "sql/wire/server.h"

namespace ikada::cli {

// A node's SQL server, on a thread of its own that keeps off the workers' cores. It serves until
// it is destroyed. The thread inherits its maker's cores, so it is made before the node runs.
class SqlService {
 public:
  // Opens the address in `settings.sql`, if any, and leaves there the one that it got. Throws a
  // Failure.
  SqlService(const std::filesystem::path& folder, dataplane::NodeSettings& settings,
             dataplane::Node& node);
  ~SqlService();

  // From any thread. Each valid admin key has a password.
  void use_keys(const link::Keyring& keys);

 private:
  sql::wire::Credentials credentials();

  ClusterId cluster_;
  std::mutex mutex_;
  link::Keyring keys_;
  std::optional<sql::wire::Credentials>
      credentials_;  // for those keys, once a login has needed them

  std::optional<Client> client_;
  std::optional<sql::wire::Server> server_;
  std::jthread thread_;
};

}  // namespace ikada::cli
