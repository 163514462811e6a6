#pragma once

#include <absl/time/time.h>

#include <optional>
#include <string>
#include <string_view>

namespace ikada::sql {

// A zone as PostgreSQL shows it, if it is a name from the zone database in any case, a number of
// hours east of Greenwich, or POSIX's form of a fixed offset, which counts westwards: "GMT-02:00".
std::optional<std::string> spell_time_zone(std::string_view text);

// `name` is from spell_time_zone().
absl::TimeZone time_zone_named(const std::string& name);

}  // namespace ikada::sql
