#pragma once

#include <ikada/client.h>

#include <memory>

#include "sql/fiber.h"

namespace ikada::sql {

// The database that always exists.
constexpr std::string_view kDefaultDatabase = "ikada";

// What the sessions of one thread share: cached catalogs and plans, row locks and reserved ids.
// Any number of Engines, in any processes, may serve one cluster. It must outlive its sessions.
class Engine {
 public:
  // `client` is for SQL's keyspace. Stale reads go to `local_node`, or if that is 0 to any node.
  Engine(Client& client, uint32_t local_node);
  ~Engine();

  // Removes some of what was dropped or abandoned, and says how long to wait before the next call.
  // For a fiber of its own. It throws no Error.
  Duration collect_garbage(Fiber& fiber);

 private:
  friend class Session;
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace ikada::sql
