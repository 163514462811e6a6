#pragma once

#include "sql/pacer.h"
#include "sql/parser/arena.h"
#include "sql/parser/tree.h"

namespace ikada::sql {

// A query string and its parse tree.
class ParseTree {
 public:
  // Throws an Error for bad syntax, and for text past the limits of size and complexity.
  ParseTree(std::string_view text, Pacer& pacer);

  size_t size() const { return tree_->n_stmts; }
  const Node& statement(size_t index) const { return *tree_->stmts[index]->stmt; }
  std::string_view text_of(size_t index) const;

  // What the nodes' locations count from.
  std::string_view text() const { return text_; }

  size_t bytes() const { return text_.size() + arena_.bytes(); }

 private:
  void parse();

  std::string text_;
  Arena arena_;
  const PgQuery__ParseResult* tree_ = nullptr;
};

}  // namespace ikada::sql
