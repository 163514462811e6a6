#pragma once

// What lies behind an Engine.

#include "sql/catalog/catalog.h"
#include "sql/session.h"
#include "sql/store/collector.h"

namespace ikada::sql {

// Parses query strings, and remembers the short ones with their plans.
class StatementCache {
 public:
  std::vector<Statement> parse(std::string_view text);

  // Also shares one entry among statements that differ only in their integer literals.
  std::vector<Statement> parse_lifting_literals(std::string_view text);

 private:
  std::map<std::string, std::vector<Statement>, std::less<>> by_text_;
};

struct Engine::Parts {
  // It lives as long as a session uses it.
  std::shared_ptr<Database> open(DatabaseId id);

  Client& client;
  uint32_t local_node;
  StatementCache statements;
  std::map<DatabaseId, std::weak_ptr<Database>> databases;
  Collector collector;
};

}  // namespace ikada::sql
