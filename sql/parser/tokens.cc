#include "sql/parser/tokens.h"

#include <absl/cleanup/cleanup.h>
#include <pg_query.h>

#include <algorithm>

#include "base/limits.h"
#include "sql/parser/arena.h"

namespace ikada::sql {
namespace {

// libpg_query takes over a hundred bytes for each token, so it gets a piece at a time.
constexpr size_t kPieceBytes = 16 * kKiB;
// At the end of a piece, where a cut may have made several tokens of one.
constexpr size_t kDoubtfulTokens = 4;

// None if there is an error.
std::vector<Token> tokens_in(std::string_view text) {
  const PgQueryScanResult result = pg_query_scan(std::string(text).c_str());
  const absl::Cleanup release = [&] { pg_query_free_scan_result(result); };
  if (result.error != nullptr) return {};

  Arena arena;
  const PgQuery__ScanResult& scan = arena.unpack(pg_query__scan_result__unpack, result.pbuf);
  std::vector<Token> tokens;
  for (const PgQuery__ScanToken* token : std::span(scan.tokens, scan.n_tokens)) {
    if (token->token != PG_QUERY__TOKEN__SQL_COMMENT && token->token != PG_QUERY__TOKEN__C_COMMENT)
      tokens.push_back({token->token, text.substr(token->start, token->end - token->start)});
  }
  return tokens;
}

}  // namespace

void for_each_token(std::string_view text, absl::FunctionRef<void(const Token&)> visit) {
  for (size_t bytes = kPieceBytes; bytes < text.size(); bytes *= 2) {
    const std::vector<Token> tokens = tokens_in(text.substr(0, bytes));
    if (tokens.size() <= kDoubtfulTokens) continue;  // perhaps cut inside a string
    const auto doubtful = tokens.end() - kDoubtfulTokens;
    std::for_each(tokens.begin(), doubtful, visit);
    text.remove_prefix(doubtful->text.begin() - text.begin());
    bytes = kPieceBytes / 2;
  }
  std::ranges::for_each(tokens_in(text), visit);
}

}  // namespace ikada::sql
