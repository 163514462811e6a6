#include "sql/session/statement_cache.h"

#include "sql/commands/commands.h"
#include "sql/parser/literals.h"

namespace ikada::sql {
namespace {

constexpr size_t kMaxCachedStatements = 1024;
constexpr size_t kMaxCachedTextBytes = 2 * kKiB;

}  // namespace

std::vector<Statement> StatementCache::parse(std::string_view text, Pacer& pacer) {
  if (const auto known = by_text_.find(text); known != by_text_.end()) return known->second;
  const auto tree = std::make_shared<const ParseTree>(text, pacer);
  std::vector<Statement> statements;
  statements.reserve(tree->size());
  for (size_t i = 0; i < tree->size(); ++i) {
    if (i > 0) pacer.breathe();
    statements.push_back(
        {std::make_shared<Source>(Source{tree, i, recognize_inquiry(tree->text_of(i))})});
  }
  if (text.size() > kMaxCachedTextBytes) return statements;
  if (by_text_.size() == kMaxCachedStatements) by_text_.clear();
  by_text_.emplace(text, statements);
  return statements;
}

std::vector<Statement> StatementCache::parse_lifting_literals(std::string_view text, Pacer& pacer) {
  std::optional<Shape> shape =
      text.size() <= kMaxCachedTextBytes ? lift_literals(text) : std::nullopt;
  if (!shape) return parse(text, pacer);
  try {
    std::vector<Statement> statements = parse(shape->text, pacer);
    statements.front().literals = std::move(shape->literals);
    return statements;
  } catch (const Error&) {
    return parse(text, pacer);  // its error, if it has one, is about what the user wrote
  }
}

}  // namespace ikada::sql
