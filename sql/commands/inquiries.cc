// There are no system tables. psql's queries of them are recognized by their text, so that any
// other is refused rather than answered wrongly.

#include <absl/strings/str_replace.h>

#include <charconv>

#include "base/overloaded.h"
#include "sql/commands/psql_queries.h"
#include "sql/types/characters.h"

namespace ikada::sql {
namespace {

using Items = std::vector<const PsqlItem*>;

// Far more than any of psql's.
constexpr size_t kMaxInquiryBytes = 8 * kKiB;

// Each run of white space becomes one space, except in quotes.
std::string on_one_line(std::string_view text) {
  std::string line;
  bool quoted = false;
  for (const char c : trim_spaces(text)) {
    quoted ^= c == '\'';
    if (quoted || !is_space(c)) {
      line += c;
    } else if (!line.ends_with(' ')) {
      line += ' ';
    }
  }
  return line;
}

// Leaves '?' wherever the first number in quotes stood.
std::optional<uint64_t> take_id(std::string& line) {
  for (size_t at = 0; (at = line.find('\'', at)) != std::string::npos;) {
    uint64_t id = 0;
    const auto [end, error] = std::from_chars(&line[++at], line.data() + line.size(), id);
    if (error != std::errc() || *end != '\'') continue;
    line = absl::StrReplaceAll(line, {{'\'' + std::to_string(id) + '\'', "'?'"}});
    return id;
  }
  return {};
}

// Reads a test of `column` by the regular expression that psql makes of a name with * and ?.
bool consume_pattern(std::string_view& text, std::string_view column, std::string& like) {
  if (!consume(text, std::string(column) + " OPERATOR(pg_catalog.~) '^(")) return false;
  for (like.clear(); !consume(text, ")$' COLLATE pg_catalog.default");) {
    if (consume(text, ".*")) {
      like += '%';
    } else if (consume(text, ".")) {
      like += '_';
    } else if (text.empty() || text.substr(0, 1).find_first_of("()[]{}|+?*^$\\'") == 0) {
      unsupported("a regular expression in a name's pattern");
    } else {
      if (text.starts_with('_') || text.starts_with('%')) like += '\\';
      like += text.front();
      text.remove_prefix(1);
    }
  }
  return true;
}

bool consume_kinds(std::string_view& text, std::string& kinds) {
  if (!consume(text, "c.relkind IN (")) return false;
  kinds = consume_while(text, [](char c) { return c != ')'; });
  return consume(text, ")");
}

std::optional<Items> consume_items(std::string_view& text, const PsqlQuery& query) {
  Items items;
  while (consume(text, items.empty() ? "SELECT " : ", ")) {
    const auto item = std::ranges::find_if(query.items, [&](const PsqlItem& known) {
      std::string_view rest = text;
      return consume(rest, known.text) &&
             (rest.empty() || rest.starts_with(',') || rest.starts_with(" FROM "));
    });
    if (item == query.items.end()) return {};
    text.remove_prefix(item->text.size());
    items.push_back(&*item);
  }
  return items;
}

// Or its ORDER BY would not mean by name, which is how listings are sorted.
bool begins_as_listed(const Items& items, const PsqlQuery& query) {
  const size_t count = std::min<size_t>(query.items.size(), 2);
  return items.size() >= count && items.front() == query.items.data() &&
         items[count - 1] == &query.items[count - 1];
}

bool read_clauses(std::string_view text, const PsqlQuery& query, Filter& filter) {
  const auto consume_clause = [&](std::string_view clause) { return consume(text, clause); };
  if (!query.clauses.empty() && !(consume(text, " ") && consume(text, query.clauses.front())))
    return false;
  while (consume(text, " WHERE ") || consume(text, " AND ") || consume(text, " ")) {
    const bool known = std::ranges::any_of(query.clauses, consume_clause) ||
                       consume_kinds(text, filter.kinds) ||
                       consume_pattern(text, "c.relname", filter.name) ||
                       consume_pattern(text, "d.datname", filter.name) ||
                       consume_pattern(text, "n.nspname", filter.schema);
    if (!known) return false;
  }
  return text.empty();
}

// psql goes by position, where it does not show the headings.
Field field_for(std::string_view item) {
  if (item.ends_with('"')) {
    item.remove_suffix(1);
    return {std::string(item.substr(item.rfind('"') + 1)), {Type::kText}};
  }
  const bool is_column = item.find_first_of(" ('") == std::string_view::npos;
  return {std::string(is_column ? item.substr(item.find('.') + 1) : "?column?"), {Type::kText}};
}

Row pick(const Items& items, const Row& listed) {
  Row row;
  for (const PsqlItem* item : items) {
    row.push_back(std::visit(
        Overloaded{[](Null) { return Value(); }, [&](int position) { return listed[position]; },
                   [](std::string_view text) { return Value(std::string(text)); }},
        item->value));
  }
  return row;
}

std::optional<Inquiry> recognize_as(const PsqlQuery& query, std::string_view text, Filter filter) {
  const std::optional<Items> items = consume_items(text, query);
  if (!items || !begins_as_listed(*items, query) || !read_clauses(text, query, filter)) return {};
  Fields fields;
  for (const PsqlItem* item : *items) fields.push_back(field_for(item->text));
  return Inquiry{std::move(fields), [&query, items, filter](Context& context) {
                   Rows rows = query.list(filter, context);
                   for (Row& row : rows) row = pick(*items, row);
                   return rows;
                 }};
}

}  // namespace

std::optional<Inquiry> recognize_inquiry(std::string_view text) {
  if (text.size() > kMaxInquiryBytes || !text.contains("pg_catalog.pg_")) return {};
  std::string line = on_one_line(text);
  if (line.contains("'?'")) return {};
  const Filter filter{.id = take_id(line)};
  for (const PsqlQuery& query : kPsqlQueries) {
    if (std::optional<Inquiry> inquiry = recognize_as(query, line, filter)) return inquiry;
  }
  for (const std::string_view start : kEmptyPsqlQueries) {
    if (line.starts_with(start))
      return Inquiry{{field_for("oid")}, [](Context&) { return Rows{}; }};
  }
  return {};
}

}  // namespace ikada::sql
