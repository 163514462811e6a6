#include "sql/limits.h"

#include <fmt/format.h>

namespace ikada::sql {

void past_bytes(size_t limit, std::string_view subject, SqlState code, std::string_view advice) {
  const bool large = limit >= kMiB;
  past_count(limit / (large ? kMiB : kKiB), subject, large ? "MiB" : "KiB", code, advice);
}

void past_count(size_t limit, std::string_view subject, std::string_view things, SqlState code,
                std::string_view advice) {
  throw Error(
      code, fmt::format("{} is past the limit of {} {}", subject, fmt::group_digits(limit), things),
      std::string(advice));
}

}  // namespace ikada::sql
