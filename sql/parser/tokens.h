#pragma once

#include <absl/functional/function_ref.h>

#include "sql/parser/tree.h"

namespace ikada::sql {

struct Token {
  PgQuery__Token kind;
  std::string_view text;
};

// Leaves out comments. It stops short of anything that the parser would find is no token.
void for_each_token(std::string_view text, absl::FunctionRef<void(const Token&)> visit);

}  // namespace ikada::sql
