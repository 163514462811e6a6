#pragma once

#include "base/limits.h"

namespace ikada::sql {

constexpr size_t kMaxStatementBytes = 4 * kMiB;  // of one query string
constexpr size_t kMaxNesting = 1000;
constexpr size_t kMaxQueryBytes = 256 * kMiB;  // what one statement holds to sort, join and group
constexpr size_t kMaxTextBytes = 16 * kMiB;    // of one computed value
constexpr size_t kMaxNameBytes = 63;
constexpr size_t kMaxColumns = 1600;
constexpr size_t kMaxParameters = 65'535;
constexpr size_t kMaxJoinedTables = 64;
constexpr size_t kMaxSources = 1000;  // tables and subqueries in a statement, with its views

// The stack that a session needs for a statement at the limits of nesting and of sources.
constexpr size_t kStackBytes = 8 * kMiB;

}  // namespace ikada::sql
