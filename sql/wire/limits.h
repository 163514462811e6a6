#pragma once

// What a client of the SQL server can run into; see docs/sql-server.md.

#include "base/limits.h"
#include "base/time.h"

namespace ikada::sql::wire {

constexpr size_t kMaxMessageBytes = 16 * kMiB;
constexpr size_t kMaxCopyRowBytes = 16 * kMiB;

// For each session.
constexpr size_t kMaxPreparedStatements = 10'000;
constexpr size_t kMaxPortals = 1000;
constexpr size_t kMaxShelvedBytes = 256 * kMiB;    // of its statements, and of its portals
constexpr size_t kMaxSuspendedBytes = 256 * kMiB;  // of rows that portals have yet to hand out

// Until a client has proved the password.
constexpr size_t kMaxLoginMessageBytes = 10'000;
constexpr Duration kLoginTime = 10s;

// How many more connections than the limit on sessions may be logging in.
constexpr size_t kSpareLogins = 64;

// For a statement that is under way when the server stops.
constexpr Duration kShutdownTime = 1s;

}  // namespace ikada::sql::wire
