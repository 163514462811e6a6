#include "sql/types/timestamp.h"

#include <absl/time/time.h>
#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cmath>
#include <optional>

#include "sql/error.h"
#include "sql/types/characters.h"
#include "sql/types/time_zone.h"

namespace ikada::sql {
namespace {

constexpr int64_t kMicrosPerSecond = 1'000'000;
constexpr absl::CivilSecond kEpoch(2000);
constexpr std::array<std::string_view, 7> kSpecialWords{
    "now", "today", "tomorrow", "epoch", "yesterday", "infinity", "-infinity"};

struct Reading {
  int year = 0, month = 0, day = 0, hour = 0, minute = 0, second = 0;
  int64_t micros = 0;
};

int64_t micros_at(absl::CivilSecond time) { return (time - kEpoch) * kMicrosPerSecond; }

bool read_number(std::string_view& text, size_t min_digits, size_t max_digits, int& number) {
  const std::string_view digits = consume_while(text, is_digit);
  std::from_chars(digits.begin(), digits.end(), number);
  return digits.size() >= min_digits && digits.size() <= max_digits;
}

bool read_field(std::string_view& text, std::string_view separator, int& number) {
  return consume(text, separator) && read_number(text, 1, 2, number);
}

bool read_time(std::string_view& text, Reading& at) {
  if (!read_field(text, "", at.hour) || !read_field(text, ":", at.minute)) return false;
  if (!text.starts_with(':')) return true;
  if (!read_field(text, ":", at.second)) return false;
  if (consume(text, ".")) {
    const std::string fraction = "0." + std::string(consume_while(text, is_digit).substr(0, 20));
    at.micros = std::llrint(std::stod(fraction) * kMicrosPerSecond);
  }
  return true;
}

bool is_zone(std::string_view text) {
  if (text.empty() || text == "z" || text == "utc" || text == "gmt") return true;
  int ignored = 0;
  if (!(consume(text, "+") || consume(text, "-")) || !read_number(text, 1, 4, ignored))
    return false;
  while (!text.empty()) {
    if (!read_field(text, ":", ignored)) return false;
  }
  return true;
}

std::optional<Reading> read(std::string_view text) {
  Reading at;
  if (!read_number(text, 4, 6, at.year) || !read_field(text, "-", at.month) ||
      !read_field(text, "-", at.day))
    return {};
  if (!consume(text, "t")) consume_while(text, is_space);
  if (!text.empty() && is_digit(text.front()) && !read_time(text, at)) return {};
  return is_zone(trim_spaces(text)) ? std::optional(at) : std::nullopt;
}

bool exists(const Reading& at) {
  const absl::CivilDay day(at.year, at.month, at.day);
  const bool midnight = at.hour == 24 && at.minute == 0 && at.second == 0 && at.micros == 0;
  return at.year > 0 && day.month() == at.month && day.day() == at.day &&
         (at.hour < 24 || midnight) && at.minute < 60 && at.second <= 60;
}

}  // namespace

int64_t parse_timestamp(std::string_view text) {
  const std::string lower = lowercase(trim_spaces(text));
  if (std::ranges::contains(kSpecialWords, lower) || lower.ends_with(" bc"))
    unsupported("the timestamp " + in_quotes(text));
  const std::optional<Reading> at = read(lower);
  if (!at) {
    throw Error(state::kBadDatetime, "invalid input syntax for type timestamp: " + in_quotes(text),
                "Only the ISO form is read, as in 2024-01-31 23:59:59.5.");
  }
  if (!exists(*at))
    throw Error(state::kDatetimeOverflow, "date/time field value out of range: " + in_quotes(text));
  const absl::CivilSecond time(at->year, at->month, at->day, at->hour, at->minute, at->second);
  return checked_timestamp(micros_at(time) + at->micros);
}

std::string format_timestamp(int64_t timestamp) {
  const int64_t micros = (timestamp % kMicrosPerSecond + kMicrosPerSecond) % kMicrosPerSecond;
  const absl::CivilSecond at = kEpoch + (timestamp - micros) / kMicrosPerSecond;
  std::string text = fmt::format("{:04}-{:02}-{:02} {:02}:{:02}:{:02}", at.year(), at.month(),
                                 at.day(), at.hour(), at.minute(), at.second());
  if (micros == 0) return text;
  text += fmt::format(".{:06}", micros);
  return text.substr(0, text.find_last_not_of('0') + 1);
}

int64_t checked_timestamp(int64_t timestamp) {
  if (timestamp < micros_at(absl::CivilSecond(1)) ||
      timestamp >= micros_at(absl::CivilSecond(10'000)))
    throw Error(state::kDatetimeOverflow, "timestamp out of range: the years are 1 to 9999");
  return timestamp;
}

int64_t round_timestamp(int64_t timestamp, int32_t places) {
  int64_t unit = kMicrosPerSecond;
  for (; places > 0; --places) unit /= 10;
  return checked_timestamp((timestamp + (timestamp < 0 ? -unit : unit) / 2) / unit * unit);
}

int64_t local_timestamp(std::chrono::system_clock::time_point time, const std::string& zone) {
  const absl::TimeZone::CivilInfo local = time_zone_named(zone).At(absl::FromChrono(time));
  return micros_at(local.cs) + absl::ToInt64Microseconds(local.subsecond);
}

}  // namespace ikada::sql
