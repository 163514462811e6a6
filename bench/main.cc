// `ikada-bench`: puts a cluster under load, and reports how it did.

#include <cmath>
#include <fstream>

#include "bench/dpdk_host.h"
#include "bench/generator.h"
#include "bench/loading.h"
#include "bench/plot.h"
#include "bench/report.h"
#include "cli/exit.h"
#include "cli/text.h"

namespace ikada::bench {
namespace {

using cli::notice;

constexpr int kSweepSteps = 10;

// A run in which nothing worked is a failure, and no measurement.
Run run_once(Generator& generator, const Plan& plan) {
  Outcome outcome = generator.run(plan, print_second);
  const Tally& tally = outcome.tally;
  if (tally.acknowledged.count() + tally.wrong_reads == 0) cli::succeeded(outcome.first_error);
  if (tally.errors > 0) notice("The first error: {}", outcome.first_error.reason);
  if (outcome.generator_is_bottleneck(plan)) {
    notice(
        "The generator was the bottleneck: it was busy {:.0f}% of the time. Give it more "
        "--threads, or cores or a host of its own.",
        100 * outcome.busy);
  }
  return {plan, std::move(outcome)};
}

std::vector<Run> sweep(Generator& generator, Plan plan, std::vector<double> rates) {
  if (rates.empty()) {
    notice("Finding the peak rate");
    const double peak = run_once(generator, plan).outcome.per_s();
    for (int step = 1; step <= kSweepSteps; ++step) {
      rates.push_back(std::max(1.0, std::round(peak * step / kSweepSteps)));
    }
  }
  std::vector<Run> runs;
  for (const double rate : rates) {
    notice("At {} a second", rate);
    plan.rate = rate;
    runs.push_back(run_once(generator, plan));
  }
  return runs;
}

std::vector<Run> run_all(const Options& options, const NetworkMaker& networks) {
  if (options.load) {
    uint64_t loaded = 0;
    load(options.settings, options.plan, networks, [&](int64_t /*second*/, const Tally& tally) {
      notice("loading {:>9} of {} keys", loaded += tally.acknowledged.count(), options.plan.keys);
    });
  }
  Generator generator(options.settings, options.layout,
                      options.shared_socket ? make_loopback_network : networks);
  if (options.sweep) return sweep(generator, options.plan, *options.sweep);
  return {run_once(generator, options.plan)};
}

void write_file(const std::string& path, const std::string& text, std::ios::openmode mode) {
  if (!(std::ofstream(path, mode) << text << std::flush)) {
    cli::refuse(fmt::format("cannot write {}: {}", path, errno_text(errno)));
  }
}

void draw(const Options& options, const std::vector<Run>& runs) {
  std::vector<PlotPoint> points;
  points.reserve(runs.size());
  for (const auto& [plan, outcome] : runs) {
    points.push_back({outcome.per_s(), outcome.tally.acknowledged.summarize()});
  }
  write_file(options.plot_file, plot(describe(options), points), std::ios::trunc);
}

void measure(Options options) {
  // A wrong path should not cost a whole sweep.
  if (!options.plot_file.empty()) write_file(options.plot_file, "", std::ios::app);

  std::optional<DpdkHost> dpdk;
  if (!options.dpdk_file.empty()) {
    const std::vector<unsigned>& cores = options.layout.cores;
    dpdk.emplace(options.dpdk_file, options.settings.mtu,
                 cores.empty() ? std::nullopt : std::optional(cores.front()));
  }
  const NetworkMaker networks = dpdk ? dpdk->networks() : make_socket_network;

  if (options.plan.pairs != Pairs::kAny)
    options.plan.shards = count_shards(options.settings, networks);
  if (options.plan.pairs == Pairs::kAcross && options.plan.shards == 1) {
    cli::refuse("--pairs across needs a cluster with several shards");
  }

  const std::vector<Run> runs = run_all(options, networks);
  std::optional<bool> conserved;
  if (options.plan.workload.has(Kind::kTransfer)) {
    conserved = total_is_conserved(options.settings, options.plan.keys, networks);
  }
  (options.json ? print_json : print_text)(options, runs, conserved);
  if (!options.plot_file.empty()) draw(options, runs);

  if (conserved == false) throw cli::Failure(cli::Exit::kNo, "the accounts no longer add up");
  if (std::ranges::any_of(runs, [](const Run& run) { return run.outcome.tally.wrong_reads > 0; })) {
    throw cli::Failure(cli::Exit::kNo, options.load ? "some reads were wrong"
                                                    : "some reads were wrong; --no-load needs the "
                                                      "keys and value size that were loaded");
  }
}

}  // namespace
}  // namespace ikada::bench

int main(int argc, char** argv) {
  return ikada::cli::run_program("ikada-bench", [&] {
    if (const auto options = ikada::bench::parse_options(argc, argv))
      ikada::bench::measure(*options);
  });
}
