#include <fmt/core.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <csignal>

#include "tests/sim/elections.h"
#include "tests/sim/simulation.h"

namespace ikada::sim {
namespace {

struct Arguments {
  std::pair<uint64_t, uint64_t> seeds;
  bool elections = false;
  bool sharded = false;
  bool trace = false;
  bool stop_at_first = false;
  bool require_coverage = false;
};

// Prepared beforehand, since a signal handler can do no more than write it.
std::string last_words;

void report_crash(int /*signal*/) {
  [[maybe_unused]] const auto written = write(STDOUT_FILENO, last_words.data(), last_words.size());
  _exit(1);
}

std::string failure_line(uint64_t seed, std::string_view why) {
  return fmt::format("seed {0} FAILED: {1}\n  replay it with: ikada-sim --seed {0} --trace\n", seed,
                     why);
}

void print_story(Duration at, const std::string& line) {
  fmt::print("{:10.3f} ms  {}\n", std::chrono::duration<double, std::milli>(at).count(), line);
}

int run(const Arguments& arguments) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  for (const int signal : {SIGABRT, SIGSEGV}) std::signal(signal, report_crash);
  Coverage total;
  uint64_t passed = 0;
  uint64_t failed = 0;
  for (uint64_t seed = arguments.seeds.first; failed == 0 || !arguments.stop_at_first; ++seed) {
    if (arguments.sharded && !is_sharded(seed)) {
      if (seed == arguments.seeds.second) break;
      continue;
    }
    last_words = failure_line(seed, "the program crashed");
    try {
      const Coverage coverage = simulate(seed, arguments.trace ? print_story : Listener());
      for (const auto& [path, count] : coverage) total[path] += count;
      ++passed;
    } catch (const std::exception& failure) {
      fmt::print("{}", failure_line(seed, failure.what()));
      ++failed;
    }
    if (seed == arguments.seeds.second) break;
  }
  bool covered = true;
  for (const auto& [path, count] : total) {
    fmt::print("{:>12}  {}\n", count, path);
    covered &= count > 0;
  }
  fmt::print("seeds: {} passed, {} failed\n", passed, failed);
  return failed == 0 && (covered || !arguments.require_coverage) ? 0 : 1;
}

int print_elections() {
  fmt::print(
      "| Timeout, ms | Elected | Candidacies | Failover median, ms | Failover worst, ms |\n");
  fmt::print("|---|---|---|---|---|\n");
  for (const auto& [min, max] : {std::pair(150, 150),
                                 {150, 151},
                                 {150, 155},
                                 {150, 175},
                                 {150, 200},
                                 {150, 300},
                                 {75, 150},
                                 {500, 1000}}) {
    const Elections result = hold_elections(1ms * min, 1ms * max);
    fmt::print("| {}-{} | {} of {} | ", min, max, result.elected, kElectionTrials);
    if (result.elected == 0) {
      fmt::print("- | - | - |\n");
    } else {
      fmt::print("{:.2f} | {} | {} |\n", result.mean_candidacies, result.median_failover / 1ms,
                 result.worst_failover / 1ms);
    }
  }
  return 0;
}

std::pair<uint64_t, uint64_t> parse_range(const std::string& text) {
  const size_t dots = text.find("..");
  std::pair<uint64_t, uint64_t> range;
  const auto parse = [](const std::string& digits, uint64_t& number) {
    return CLI::detail::lexical_cast(digits, number);
  };
  if (dots == std::string::npos || !parse(text.substr(0, dots), range.first) ||
      !parse(text.substr(dots + 2), range.second) || range.first > range.second) {
    throw CLI::ValidationError("--seeds", "'" + text + "' is not a range such as 1..200");
  }
  return range;
}

int parse_and_run(int argc, char** argv) {
  Arguments arguments;
  CLI::App app("Runs Ikada's real replicas and clients on a simulated clock, network and disk.");
  CLI::App& which = *app.add_option_group("seeds")->require_option(1);
  which.add_option_function<uint64_t>(
      "--seed", [&](uint64_t seed) { arguments.seeds = {seed, seed}; }, "Run one seed");
  which.add_option_function<std::string>(
      "--seeds", [&](const std::string& text) { arguments.seeds = parse_range(text); },
      "Run the seeds A..B");
  which.add_flag("--elections", arguments.elections, "Run the election experiment instead");
  app.add_flag("--sharded", arguments.sharded, "Run only the seeds with many shards: every fourth");
  app.add_flag("--trace", arguments.trace, "Tell the story of each run");
  app.add_flag("--stop-at-first", arguments.stop_at_first, "Stop at the first seed that fails");
  app.add_flag("--require-coverage", arguments.require_coverage,
               "Fail unless every counted path was reached");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  return arguments.elections ? print_elections() : run(arguments);
}

}  // namespace
}  // namespace ikada::sim

int main(int argc, char** argv) {
  try {
    return ikada::sim::parse_and_run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "ikada-sim: %s\n", error.what());
    return 1;
  }
}
