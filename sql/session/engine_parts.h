#pragma once

// What lies behind an Engine.

#include "sql/catalog/catalog.h"
#include "sql/engine.h"
#include "sql/session/statement_cache.h"
#include "sql/store/collector.h"

namespace ikada::sql {

struct Engine::Parts {
  // It lives as long as a session uses it.
  std::shared_ptr<Database> open(DatabaseId id);

  Client& client;
  uint32_t local_node;
  StatementCache statements;
  std::map<DatabaseId, std::weak_ptr<Database>> databases;
  Collector collector;
  bool may_have_freed_much = false;
};

}  // namespace ikada::sql
