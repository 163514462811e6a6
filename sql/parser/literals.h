#pragma once

#include <optional>

#include "sql/types/value.h"

namespace ikada::sql {

// A statement with parameters in place of its integer literals.
struct Shape {
  std::string text;
  Row literals;
};

// Statements that differ only in their literals can share a parse tree and a plan. Nothing for any
// text in which a literal might mean more than its value, or that has none.
std::optional<Shape> lift_literals(std::string_view text);

// From an Error's position in a shape's text to that in the text that the shape was made of.
int position_as_written(int position, std::string_view shape, const Row& literals);

}  // namespace ikada::sql
