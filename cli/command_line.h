#pragma once

// What the command lines of `ikada` and `ikada-bench` share.

#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "base/time.h"
#include "cli/exit.h"
#include "cli/text.h"

namespace ikada::cli {

// Returns false if only the help or the version was asked for, and has been printed.
[[nodiscard]] inline bool parse_command_line(CLI::App& app, int argc, char** argv) {
  try {
    app.parse(argc, argv);
    return true;
  } catch (const CLI::Success& request) {
    app.exit(request);
    return false;
  } catch (const CLI::ParseError& error) {
    const auto starts_with_dash = [](std::string_view word) {
      return word.starts_with('-') && !word.starts_with("--");
    };
    const bool dash =
        error.get_name() == "RequiredError" && std::any_of(argv + 1, argv + argc, starts_with_dash);
    refuse(std::string(error.what()) +
           (dash ? "; put -- before a key or value that starts with a dash" : "; see --help"));
  }
}

// A transform that takes a decimal number. Left to itself, CLI11 would read 010 as eight.
inline CLI::Validator whole_number(int64_t min = 0, int64_t max = INT64_MAX) {
  const auto rewrite = [min, max](std::string& word) -> std::string {
    const std::optional<int64_t> number = parse_integer(word);
    if (number >= min && number <= max) return word = std::to_string(*number), "";
    return max == INT64_MAX ? fmt::format("must be a count, {} or more", min)
                            : fmt::format("must be a whole number from {} to {}", min, max);
  };
  return {rewrite, ""};
}

// Unlike CLI::Range, this refuses a NaN too.
inline double within(const char* flag, double value, double min, double max) {
  if (value >= min && value <= max) return value;
  refuse(fmt::format("{} must be from {} to {}", flag, min, max));
}

inline Duration seconds_of(const char* flag, double seconds) {
  using Seconds = std::chrono::duration<double>;
  return duration_cast<Duration>(
      Seconds(within(flag, seconds, Seconds(1ms).count(), Seconds(24h).count())));
}

}  // namespace ikada::cli
