// There are no system tables. The queries behind psql 15's \l, \d and \dt are recognized by their
// text, so that any other query of a system table is refused rather than answered wrongly.

#include "sql/commands/listings.h"
#include "sql/types/characters.h"

namespace ikada::sql {
namespace {

constexpr std::string_view kDatabases =
    R"(SELECT d.datname as "Name", pg_catalog.pg_get_userbyid(d.datdba) as "Owner", )"
    R"(pg_catalog.pg_encoding_to_char(d.encoding) as "Encoding", d.datcollate as "Collate", )"
    R"(d.datctype as "Ctype", d.daticulocale as "ICU Locale", CASE d.datlocprovider WHEN 'c' )"
    R"(THEN 'libc' WHEN 'i' THEN 'icu' END AS "Locale Provider", )"
    R"(pg_catalog.array_to_string(d.datacl, E'\n') AS "Access privileges" )"
    "FROM pg_catalog.pg_database d ORDER BY 1";

constexpr std::string_view kRelationColumns =
    R"(SELECT n.nspname as "Schema", c.relname as "Name", CASE c.relkind WHEN 'r' THEN 'table' )"
    "WHEN 'v' THEN 'view' WHEN 'm' THEN 'materialized view' WHEN 'i' THEN 'index' WHEN 'S' THEN "
    "'sequence' WHEN 't' THEN 'TOAST table' WHEN 'f' THEN 'foreign table' WHEN 'p' THEN "
    R"('partitioned table' WHEN 'I' THEN 'partitioned index' END as "Type", )"
    R"(pg_catalog.pg_get_userbyid(c.relowner) as "Owner")";

constexpr std::string_view kFromRelations =
    " FROM pg_catalog.pg_class c LEFT JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace";

// A query about one relation, whose id stands between the two texts.
struct Detail {
  std::string_view before;
  std::string_view after;
  size_t columns;
  Rows (*list)(const Relation&);
};

const std::vector<Detail> kDetails{
    {"SELECT c.relchecks, c.relkind, c.relhasindex, c.relhasrules, c.relhastriggers, "
     "c.relrowsecurity, c.relforcerowsecurity, false AS relhasoids, c.relispartition, '', "
     "c.reltablespace, CASE WHEN c.reloftype = 0 THEN '' ELSE "
     "c.reloftype::pg_catalog.regtype::pg_catalog.text END, c.relpersistence, c.relreplident, "
     "am.amname FROM pg_catalog.pg_class c LEFT JOIN pg_catalog.pg_class tc ON (c.reltoastrelid = "
     "tc.oid) LEFT JOIN pg_catalog.pg_am am ON (c.relam = am.oid) WHERE c.oid = '",
     "'", 15, list_properties},
    {"SELECT a.attname, pg_catalog.format_type(a.atttypid, a.atttypmod), (SELECT "
     "pg_catalog.pg_get_expr(d.adbin, d.adrelid, true) FROM pg_catalog.pg_attrdef d WHERE "
     "d.adrelid = a.attrelid AND d.adnum = a.attnum AND a.atthasdef), a.attnotnull, (SELECT "
     "c.collname FROM pg_catalog.pg_collation c, pg_catalog.pg_type t WHERE c.oid = "
     "a.attcollation AND t.oid = a.atttypid AND a.attcollation <> t.typcollation) AS "
     "attcollation, a.attidentity, a.attgenerated FROM pg_catalog.pg_attribute a WHERE "
     "a.attrelid = '",
     "' AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum", 7, list_columns},
    {"SELECT c2.relname, i.indisprimary, i.indisunique, i.indisclustered, i.indisvalid, "
     "pg_catalog.pg_get_indexdef(i.indexrelid, 0, true), pg_catalog.pg_get_constraintdef(con.oid, "
     "true), contype, condeferrable, condeferred, i.indisreplident, c2.reltablespace FROM "
     "pg_catalog.pg_class c, pg_catalog.pg_class c2, pg_catalog.pg_index i LEFT JOIN "
     "pg_catalog.pg_constraint con ON (conrelid = i.indrelid AND conindid = i.indexrelid AND "
     "contype IN ('p','u','x')) WHERE c.oid = '",
     "' AND c.oid = i.indrelid AND i.indexrelid = c2.oid ORDER BY i.indisprimary DESC, c2.relname",
     12, list_indexes},
};

// How the queries start that ask for what no table has here: policies, statistics, publications,
// parents and partitions.
const std::vector<std::string_view> kAlwaysEmpty{
    "SELECT pol.polname, pol.polpermissive, CASE WHEN pol.polroles = '{0}' THEN NULL ELSE ",
    "SELECT oid, stxrelid::pg_catalog.regclass, stxnamespace::pg_catalog.regnamespace::",
    "SELECT pubname , NULL , NULL FROM pg_catalog.pg_publication p JOIN ",
    "SELECT c.oid::pg_catalog.regclass FROM pg_catalog.pg_class c, pg_catalog.pg_inherits i ",
    "SELECT c.oid::pg_catalog.regclass, c.relkind, inhdetachpending, pg_catalog.pg_get_expr(",
};

Fields text_fields(std::vector<std::string> names) {
  Fields fields;
  for (std::string& name : names) fields.push_back({std::move(name), {Type::kText}});
  return fields;
}

// psql goes by position, where it does not show the headings.
Fields unnamed_fields(size_t count) { return Fields(count, {"?column?", {Type::kText}}); }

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

std::optional<RelationFilter> read_filter(std::string_view text) {
  if (!consume(text, kFromRelations)) return {};
  consume(text, " LEFT JOIN pg_catalog.pg_am am ON am.oid = c.relam");
  consume(text,
          " LEFT JOIN pg_catalog.pg_index i ON i.indexrelid = c.oid LEFT JOIN pg_catalog.pg_class "
          "c2 ON i.indrelid = c2.oid");
  RelationFilter filter;
  while (consume(text, " WHERE ") || consume(text, " AND ")) {
    const bool known =
        consume_kinds(text, filter.kinds) || consume_pattern(text, "c.relname", filter.name) ||
        consume_pattern(text, "n.nspname", filter.schema) ||
        consume(text, "n.nspname <> 'pg_catalog'") || consume(text, "n.nspname !~ '^pg_toast'") ||
        consume(text, "n.nspname <> 'information_schema'") ||
        consume(text, "pg_catalog.pg_table_is_visible(c.oid)");
    if (!known) return {};
  }
  return text == " ORDER BY 1,2" || text == " ORDER BY 2, 3" ? std::optional(filter) : std::nullopt;
}

std::optional<Inquiry> recognize_listing(std::string_view text) {
  const bool of_ids = consume(text, "SELECT c.oid, n.nspname, c.relname");
  if (!of_ids && !consume(text, kRelationColumns)) return {};
  const bool with_table = consume(text, R"(, c2.relname as "Table")");
  const std::optional<RelationFilter> filter = read_filter(text);
  if (!filter) return {};
  if (of_ids)
    return Inquiry{text_fields({"oid", "nspname", "relname"}),
                   [=](Context& context) { return list_relation_ids(*filter, context); }};
  std::vector<std::string> names{"Schema", "Name", "Type", "Owner"};
  if (with_table) names.emplace_back("Table");
  return Inquiry{text_fields(names),
                 [=](Context& context) { return list_relations(*filter, with_table, context); }};
}

std::optional<Inquiry> recognize_detail(std::string_view text, const Detail& detail) {
  if (!consume(text, detail.before)) return {};
  const std::string id(consume_while(text, is_digit));
  if (text != detail.after) return {};
  return Inquiry{unnamed_fields(detail.columns), [id, list = detail.list](Context& context) {
                   for (const RelationPtr& relation : context.catalog.all()) {
                     if (std::to_string(relation->id) == id) return list(*relation);
                   }
                   return Rows{};
                 }};
}

}  // namespace

std::optional<Inquiry> recognize_inquiry(std::string_view text) {
  if (text.find("pg_catalog.pg_") == std::string_view::npos) return {};
  const std::string line = on_one_line(text);
  if (line == kDatabases) {
    return Inquiry{text_fields({"Name", "Owner", "Encoding", "Collate", "Ctype", "ICU Locale",
                                "Locale Provider", "Access privileges"}),
                   [](Context& context) { return list_databases(context); }};
  }
  for (const Detail& detail : kDetails) {
    if (std::optional<Inquiry> inquiry = recognize_detail(line, detail)) return inquiry;
  }
  for (const std::string_view start : kAlwaysEmpty) {
    if (line.starts_with(start)) return Inquiry{unnamed_fields(1), [](Context&) { return Rows{}; }};
  }
  return recognize_listing(line);
}

}  // namespace ikada::sql
