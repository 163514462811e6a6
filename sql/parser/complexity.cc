#include "sql/parser/complexity.h"

#include <array>
#include <utility>

#include "sql/limits.h"
#include "sql/parser/tokens.h"
#include "sql/types/characters.h"

namespace ikada::sql {
namespace {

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

bool is_operand(const Token& token) {
  constexpr std::array kOperands{PG_QUERY__TOKEN__IDENT, PG_QUERY__TOKEN__ICONST,
                                 PG_QUERY__TOKEN__FCONST, PG_QUERY__TOKEN__SCONST,
                                 PG_QUERY__TOKEN__PARAM};
  return std::ranges::contains(kOperands, token.kind);
}

bool begins_query(const Token& token) {
  return token.kind == PG_QUERY__TOKEN__SELECT || token.kind == PG_QUERY__TOKEN__VALUES ||
         token.kind == PG_QUERY__TOKEN__TABLE;
}

bool is_punctuation(const Token& token) {
  return token.text.size() == 1 && token.text.find_first_of("(),.;") == 0;
}

}  // namespace

void check_complexity(std::string_view text) {
  if (text.size() <= kMaxNesting) return;
  DepthGauge gauge;
  size_t words = 0;
  size_t statements = 0;
  size_t queries = 0;
  bool after_dot = false;  // where even a reserved word is only a name
  for_each_token(text, [&](const Token& token) {
    if (!is_punctuation(token))
      limit_count(++words, kMaxStatementWords, "words, constants and operators",
                  state::kLimitExceeded);
    if (token.text == ";" || begins_query(token))
      limit_count(++(begins_query(token) ? queries : statements), kMaxStatements,
                  "statements or subqueries", state::kLimitExceeded);
    const bool is_name = std::exchange(after_dot, token.kind == PG_QUERY__TOKEN__ASCII_46);
    if (is_name || is_operand(token)) return;
    gauge.take(lowercase(token.text));
    limit_nesting(gauge.depth());
  });
}

}  // namespace ikada::sql
