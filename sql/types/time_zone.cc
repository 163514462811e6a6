#include "sql/types/time_zone.h"

#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <filesystem>

#include "sql/types/characters.h"

namespace ikada::sql {
namespace {

constexpr int kMinutesPerHour = 60;
constexpr int kHoursPerDay = 24;

bool consume_below(std::string_view& text, int limit, int& number) {
  const std::string_view digits = consume_while(text, is_digit);
  return std::from_chars(digits.begin(), digits.end(), number).ec == std::errc() && number < limit;
}

// In minutes east.
std::optional<int> posix_offset(std::string_view text) {
  if (consume(text, "<")) {
    consume_while(text, [](char c) { return c != '>'; });
    consume(text, ">");
  } else {
    consume_while(text, [](char c) { return to_lower(c) != to_upper(c); });
  }
  const bool east = !consume(text, "+") && consume(text, "-");
  int hours = 0;
  int minutes = 0;
  if (!consume_below(text, kHoursPerDay, hours)) return {};
  if (consume(text, ":") && !consume_below(text, kMinutesPerHour, minutes)) return {};
  if (!text.empty()) return {};
  return (east ? 1 : -1) * (hours * kMinutesPerHour + minutes);
}

std::optional<std::string> spell_hours(double hours) {
  if (!std::isless(std::abs(hours), kHoursPerDay)) return {};
  const auto minutes = static_cast<int>(std::abs(hours) * kMinutesPerHour);
  std::string size = fmt::format("{:02}", minutes / kMinutesPerHour);
  if (minutes % kMinutesPerHour != 0) size += fmt::format(":{:02}", minutes % kMinutesPerHour);
  return hours < 0 ? fmt::format("<-{0}>+{0}", size) : fmt::format("<+{0}>-{0}", size);
}

// It follows only what the folders list, so no name leads out of them.
std::optional<std::string> spell_as_in_database(std::string_view name) {
  namespace fs = std::filesystem;
  const fs::path root = "/usr/share/zoneinfo";
  fs::path spelt;
  for (const fs::path& part : fs::path(lowercase(name))) {
    std::error_code ignored;
    const auto entry = std::find_if(fs::directory_iterator(root / spelt, ignored), {},
                                    [&](const fs::directory_entry& each) {
                                      return lowercase(each.path().filename().native()) == part;
                                    });
    if (entry == fs::directory_iterator()) return {};
    spelt /= entry->path().filename();
  }
  absl::TimeZone zone;
  if (!absl::LoadTimeZone(spelt.native(), &zone)) return {};
  return spelt.native();
}

}  // namespace

std::optional<std::string> spell_time_zone(std::string_view text) {
  // These need no database.
  for (const std::string_view name : {"UTC", "Etc/UTC", "GMT"}) {
    if (lowercase(text) == lowercase(name)) return std::string(name);
  }
  std::string_view number = text;
  consume(number, "+");
  double hours = 0;
  const auto [end, error] = std::from_chars(number.begin(), number.end(), hours);
  if (error == std::errc() && end == number.end()) return spell_hours(hours);
  return posix_offset(text) ? uppercase(text) : spell_as_in_database(text);
}

absl::TimeZone time_zone_named(const std::string& name) {
  if (const std::optional<int> minutes = posix_offset(name))
    return absl::FixedTimeZone(*minutes * 60);
  absl::TimeZone zone;
  absl::LoadTimeZone(name, &zone);  // without a database it stays UTC
  return zone;
}

}  // namespace ikada::sql
