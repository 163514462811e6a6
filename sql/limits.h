#pragma once

#include "base/limits.h"
#include "sql/error.h"

namespace ikada::sql {

constexpr size_t kMaxStatementBytes = 4 * kMiB;  // of one query string
constexpr size_t kMaxStatementWords = 500'000;   // each takes hundreds of bytes in its tree
constexpr size_t kMaxStatements = 100'000;       // in one query string; each takes over a KiB
constexpr size_t kMaxNesting = 1000;
constexpr size_t kMaxQueryBytes = 256 * kMiB;  // of one statement's plan, and of its run
constexpr size_t kMaxTextBytes = 16 * kMiB;    // of one computed value
constexpr size_t kMaxNameBytes = 63;
constexpr size_t kMaxColumns = 1600;
constexpr size_t kMaxIndexColumns = 32;
constexpr size_t kMaxParameters = 65'535;
constexpr size_t kMaxJoinedTables = 64;
constexpr size_t kMaxSources = 1000;  // tables and subqueries in a statement, with its views

// The stack that a session needs for a statement at the limits of nesting and of sources.
#ifdef __SANITIZE_ADDRESS__  // whose frames are several times as large
constexpr size_t kStackBytes = 60 * kMiB;
#else
constexpr size_t kStackBytes = 8 * kMiB;
#endif

// These throw the Error that says "`subject` is past the limit of" so much.
[[noreturn]] void past_bytes(size_t limit, std::string_view subject, SqlState code,
                             std::string_view advice);
[[noreturn]] void past_count(size_t limit, std::string_view subject, std::string_view things,
                             SqlState code, std::string_view advice = {});

inline void limit_bytes(size_t bytes, size_t limit, std::string_view subject,
                        SqlState code = state::kLimitExceeded, std::string_view advice = {}) {
  if (bytes > limit) past_bytes(limit, subject, code, advice);
}

inline void limit_count(size_t count, size_t limit, std::string_view things, SqlState code) {
  if (count > limit) past_count(limit, "the query", things, code);
}

inline void limit_width(size_t count, std::string_view things = "columns") {
  limit_count(count, kMaxColumns, things, state::kTooManyColumns);
}

inline void limit_nesting(size_t depth) {
  limit_count(depth, kMaxNesting, "levels of nesting", state::kTooComplex);
}

}  // namespace ikada::sql
