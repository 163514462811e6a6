#pragma once

// The text of the queries behind psql 15's \l, \d and their kin, with white space made single.

#include "sql/commands/listings.h"

namespace ikada::sql {

// An item of a select list, and its value: a position in a listing's row, or else a constant.
struct PsqlItem {
  std::string_view text;
  std::variant<Null, int, std::string_view> value;
};

// psql picks from the items, and from the clauses after the first. '?' stands for a relation's id.
struct PsqlQuery {
  std::vector<PsqlItem> items;
  std::vector<std::string_view> clauses;
  Rows (*list)(const Filter&, Context&);
};

extern const std::vector<PsqlQuery> kPsqlQueries;

// How the queries start that ask for what no table has here: policies, statistics, publications,
// parents and partitions.
extern const std::vector<std::string_view> kEmptyPsqlQueries;

}  // namespace ikada::sql
