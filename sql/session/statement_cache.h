#pragma once

#include <map>

#include "sql/pacer.h"
#include "sql/session.h"

namespace ikada::sql {

// Parses query strings, and remembers the short ones with their plans.
class StatementCache {
 public:
  std::vector<Statement> parse(std::string_view text, Pacer& pacer);

  // Also shares one entry among statements that differ only in their integer literals.
  std::vector<Statement> parse_lifting_literals(std::string_view text, Pacer& pacer);

 private:
  std::map<std::string, std::vector<Statement>, std::less<>> by_text_;
};

}  // namespace ikada::sql
