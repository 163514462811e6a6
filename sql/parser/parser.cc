#include "sql/parser/parser.h"

#include <absl/cleanup/cleanup.h>

#include "sql/limits.h"
#include "sql/parser/aside.h"
#include "sql/parser/complexity.h"
#include "sql/types/characters.h"

namespace ikada::sql {
namespace {

// Takes a few milliseconds at worst.
constexpr size_t kMaxBytesInOneTurn = 8 * kKiB;

}  // namespace

ParseTree::ParseTree(std::string_view text, Pacer& pacer) {
  limit_bytes(text.size(), kMaxStatementBytes, "the query");
  text_ = text;
  text.size() <= kMaxBytesInOneTurn ? parse() : run_aside([this] { parse(); }, pacer);
}

void ParseTree::parse() {
  check_utf8(text_);
  check_complexity(text_);
  const PgQueryProtobufParseResult result = pg_query_parse_protobuf(text_.c_str());
  const absl::Cleanup release = [&] { pg_query_free_protobuf_parse_result(result); };
  if (result.error != nullptr)
    fail_at(result.error->cursorpos - 1, state::kSyntax, result.error->message);
  tree_ = &arena_.unpack(pg_query__parse_result__unpack, result.parse_tree);
}

std::string_view ParseTree::text_of(size_t index) const {
  const PgQuery__RawStmt& raw = *tree_->stmts[index];
  return text().substr(raw.stmt_location, raw.stmt_len > 0 ? raw.stmt_len : std::string::npos);
}

}  // namespace ikada::sql
