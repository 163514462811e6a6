#pragma once

#include <memory>

#include "sql/parser/tree.h"
#include "sql/types/value.h"

namespace ikada::sql {

// A query string and its parse tree.
class ParseTree {
 public:
  // Throws an Error for bad syntax, and for text past the limits of size and nesting.
  explicit ParseTree(std::string text);

  size_t size() const { return tree_->n_stmts; }
  const Node& statement(size_t index) const { return *tree_->stmts[index]->stmt; }
  std::string_view text_of(size_t index) const;

  // What the nodes' locations count from.
  std::string_view text() const { return text_; }

 private:
  std::string text_;
  std::shared_ptr<const PgQuery__ParseResult> tree_;
};

// Throws an Error if the text's tree could be deeper than kMaxNesting. libpg_query recurses without
// a bound of its own, so this comes first.
void check_nesting(const std::string& text);
[[noreturn]] void too_deep();

}  // namespace ikada::sql
