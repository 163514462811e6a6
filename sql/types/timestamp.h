#pragma once

// Timestamps without a time zone, as microseconds since the year 2000 began.

#include <chrono>
#include <string>
#include <string_view>

namespace ikada::sql {

// ISO 8601 only. A zone at the end is ignored, as it is by PostgreSQL.
int64_t parse_timestamp(std::string_view text);
std::string format_timestamp(int64_t timestamp);

// Throws an Error unless it lies in the years 1 to 9999.
int64_t checked_timestamp(int64_t timestamp);

int64_t round_timestamp(int64_t timestamp, int32_t places);

// What a clock shows at that time. `zone` is from spell_time_zone().
int64_t local_timestamp(std::chrono::system_clock::time_point time, const std::string& zone);

}  // namespace ikada::sql
