// ikada-faults: real nodes under load and faults, checked as the simulator checks its own.

#include <sched.h>
#include <sys/mount.h>

#include <CLI/CLI.hpp>

#include "tests/faults/rounds.h"

namespace ikada::faults {
namespace {

constexpr int kSkipped = 77;

struct Options {
  std::string port = "socket";
  size_t shards = 4;
  uint64_t seed = fresh_seed() % 1'000'000;
  uint64_t rounds = 0;
  uint32_t seconds = 60;
  bool trace = false;
};

// Returns the round's story with the nodes' logs, and counts the rare paths that those show.
std::string close_round(Testbed& testbed, Story& story) {
  std::string text = story.take_round();
  for (Host& host : testbed.hosts) {
    const std::string log = host.take_log();
    text += fmt::format("--- the log of {}\n{}", to_string(host.address), log);
    for (const std::string sign :
         {"repairing", "fetching a snapshot", "the disk is full", "leads term"}) {
      uint64_t times = 0;
      for (size_t at = 0; (at = log.find(sign, at)) != std::string::npos; ++at) ++times;
      story.count("lines of the logs with '" + sign + "'", times);
    }
  }
  return text;
}

int play(const Options& options) {
  const std::atomic<bool>& interrupted = cli::catch_stop_signals();
  Testbed testbed({options.port == "dpdk", options.shards}, options.seed);
  Story story;
  const Instant began = Instant::clock::now();
  const auto seconds = [&] { return (Instant::clock::now() - began) / 1s; };
  uint64_t round = 0;
  try {
    Rounds rounds(testbed, story, options.seed);
    while (!interrupted &&
           (options.rounds > 0 ? round < options.rounds : seconds() < options.seconds)) {
      rounds.play(++round);
      const std::string text = close_round(testbed, story);
      fmt::print("{}Round {} passed, after {} s.\n", options.trace ? text : "", round, seconds());
      std::fflush(stdout);
    }
    if (round > 0) rounds.conclude();
  } catch (const std::exception& failure) {
    const tests::Ended status = tests::Program(testbed.ikada({"status", "--json"})).finish();
    fmt::print("{}{}\nSeed {} FAILED in round {}: {}\n", close_round(testbed, story), status.output,
               options.seed, round, failure.what());
    return 1;
  }
  for (const auto& [kind, times] : story.totals()) fmt::print("{:9} {}\n", times, kind);
  fmt::print("Seed {} passed {} rounds in {} s on the {} port.\n", options.seed, round, seconds(),
             options.port);
  return 0;
}

}  // namespace
}  // namespace ikada::faults

int main(int argc, char** argv) try {
  ikada::faults::Options options;
  CLI::App app("Runs real nodes under load and faults, and checks what their clients saw.");
  app.option_defaults()->always_capture_default();
  app.add_option("--port", options.port, "The nodes' port")
      ->check(CLI::IsMember({"socket", "dpdk"}));
  app.add_option("--shards", options.shards, "With several, each node has two workers")
      ->check(CLI::Range(1, 16));
  app.add_option("--seed", options.seed, "Decides the faults")->default_str("random");
  auto* seconds = app.add_option("--seconds", options.seconds, "Begin no round after this long");
  app.add_option("--rounds", options.rounds, "Play this many rounds instead")->excludes(seconds);
  app.add_flag("--trace", options.trace, "Print every round's faults and logs");
  CLI11_PARSE(app, argc, argv);

  // The hosts' disks are then mounted only for this process and its children.
  if (unshare(CLONE_NEWNS) != 0 ||
      mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) != 0) {
    fmt::print(stderr, "This needs root, for namespaces and mounts.\n");
    return ikada::faults::kSkipped;
  }
  return ikada::faults::play(options);
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 2;
}
