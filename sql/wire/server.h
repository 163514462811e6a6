#pragma once

#include <ikada/client.h>

#include <functional>
#include <memory>

#include "base/io/descriptor.h"
#include "sql/wire/scram.h"
#include "sql/wire/tls.h"

namespace ikada::sql::wire {

struct ServerOptions {
  Descriptor listener;     // an IPv4 socket that listens and does not block
  std::optional<Tls> tls;  // without it only loopback's clients can log in
  size_t max_sessions = 0;
  uint32_t local_node = 0;  // which answers stale reads

  // Both are called on the server's thread.
  std::function<Credentials()> credentials;  // for each login
  std::function<void(const std::string&)> warn;
};

// Serves PostgreSQL's clients. Each connection is a task of one event loop, so one thread runs all
// the sessions, and their reads and commits share datagrams; see docs/sql-server.md.
class Server {
 public:
  // `client` is for SQL's keyspace, and for this server alone. Throws std::system_error.
  Server(Client& client, ServerOptions options);
  ~Server();

  // On a thread that blocks SIGPIPE, until stop().
  void run();

  // From any thread. Statements are cancelled, transactions rolled back, and clients told why.
  void stop();

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace ikada::sql::wire
