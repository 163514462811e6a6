#include "sql/parser/parser.h"

#include <absl/cleanup/cleanup.h>
#include <pg_query.h>

#include <array>
#include <charconv>
#include <utility>

#include "sql/limits.h"
#include "sql/types/characters.h"

namespace ikada::sql {
namespace {

const uint8_t* bytes_in(const PgQueryProtobuf& buffer) {
  return reinterpret_cast<const uint8_t*>(buffer.data);
}

// Bounds the depth of a tree from its tokens. Each operator or keyword can add a level, until
// something ends the item of a list. Only joins and set operations chain across such items.
// Words such as CASE and END may also be a column's label, so only brackets are sure to match.
class DepthGauge {
 public:
  void take(std::string_view token) {
    const bool closes = token == ")" || token == "]";
    const bool links =
        token == "join" || token == "union" || token == "intersect" || token == "except";
    while (levels_.back().is_case && (closes || links || token == "," || token == ";")) leave();
    Level& level = levels_.back();
    if (token == "(" || token == "[" || token == "case") {
      levels_.push_back({.is_case = token == "case"});
    } else if ((closes && levels_.size() > 1) || (token == "end" && level.is_case)) {
      leave();
    } else if (links) {
      ++level.links;
    } else if (token == ";" && levels_.size() == 1) {
      level = {};
    } else if (token == "and" && level.open_betweens > 0) {
      --level.open_betweens;
    } else if (token == "," || token == "and" || token == "or" || token == "when" ||
               token == "on") {
      level = {level.is_case, level.links, level.depth() - level.links};
    } else {
      ++level.operators;
      if (token == "between") ++level.open_betweens;
    }
  }

  size_t depth() const { return levels_.size() - 1 + levels_.back().depth(); }

 private:
  // What stands between a pair of brackets, or between CASE and END.
  struct Level {
    bool is_case = false;
    size_t links = 0;
    size_t deepest_item = 0;
    size_t operators = 0;
    size_t child = 0;
    size_t open_betweens = 0;

    size_t depth() const { return links + std::max(deepest_item, operators + child); }
  };

  void leave() {
    const size_t inner = levels_.back().depth() + 1;
    levels_.pop_back();
    levels_.back().child = std::max(levels_.back().child, inner);
  }

  std::vector<Level> levels_ = std::vector<Level>(1);
};

bool is_comment(const PgQuery__ScanToken& token) {
  return token.token == PG_QUERY__TOKEN__SQL_COMMENT || token.token == PG_QUERY__TOKEN__C_COMMENT;
}

bool is_operand(const PgQuery__ScanToken& token) {
  constexpr std::array kOperands{PG_QUERY__TOKEN__IDENT, PG_QUERY__TOKEN__ICONST,
                                 PG_QUERY__TOKEN__FCONST, PG_QUERY__TOKEN__SCONST,
                                 PG_QUERY__TOKEN__PARAM};
  return std::ranges::count(kOperands, token.token) > 0;
}

}  // namespace

ParseTree::ParseTree(std::string text) : text_(std::move(text)) {
  static_assert(kMaxStatementBytes == 4 * kMiB);
  if (text_.size() > kMaxStatementBytes)
    throw Error(state::kLimitExceeded, "the query is longer than the limit of 4 MiB");
  check_utf8(text_);
  check_nesting(text_);
  const PgQueryProtobufParseResult result = pg_query_parse_protobuf(text_.c_str());
  const absl::Cleanup release = [&] { pg_query_free_protobuf_parse_result(result); };
  if (result.error != nullptr)
    fail_at(result.error->cursorpos - 1, state::kSyntax, result.error->message);
  tree_.reset(
      pg_query__parse_result__unpack(nullptr, result.parse_tree.len, bytes_in(result.parse_tree)),
      [](PgQuery__ParseResult* tree) { pg_query__parse_result__free_unpacked(tree, nullptr); });
  if (!tree_) throw std::bad_alloc();
}

std::string_view ParseTree::text_of(size_t index) const {
  const PgQuery__RawStmt& raw = *tree_->stmts[index];
  return text().substr(raw.stmt_location, raw.stmt_len > 0 ? raw.stmt_len : std::string::npos);
}

void check_nesting(const std::string& text) {
  if (text.size() <= kMaxNesting) return;
  const PgQueryScanResult result = pg_query_scan(text.c_str());
  const absl::Cleanup release = [&] { pg_query_free_scan_result(result); };
  if (result.error != nullptr) return;  // the parser stops at the same place, and says why
  PgQuery__ScanResult* scan =
      pg_query__scan_result__unpack(nullptr, result.pbuf.len, bytes_in(result.pbuf));
  if (scan == nullptr) throw std::bad_alloc();
  const absl::Cleanup release_scan = [&] { pg_query__scan_result__free_unpacked(scan, nullptr); };
  DepthGauge gauge;
  bool after_dot = false;  // where even a reserved word is only a name
  for (const PgQuery__ScanToken* token : std::span(scan->tokens, scan->n_tokens)) {
    if (is_comment(*token)) continue;
    const bool is_name = std::exchange(after_dot, token->token == PG_QUERY__TOKEN__ASCII_46);
    if (is_name || is_operand(*token)) continue;
    gauge.take(lowercase(std::string_view(text).substr(token->start, token->end - token->start)));
    if (gauge.depth() > kMaxNesting) too_deep();
  }
}

void too_deep() {
  static_assert(kMaxNesting == 1000);
  throw Error(state::kTooComplex, "the statement is nested deeper than the limit of 1,000 levels");
}

}  // namespace ikada::sql
