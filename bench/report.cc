#include "bench/report.h"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "bench/dataset.h"
#include "cli/text.h"

namespace ikada::bench {
namespace {

using cli::counted;
using cli::print_line;
using Json = nlohmann::ordered_json;

double rounded(double value, double steps = 10) { return std::round(value * steps) / steps; }

bool transfers(const Plan& plan) { return plan.workload.has(Kind::kTransfer); }

double microseconds_each(Latencies::Microseconds total, const Outcome& outcome) {
  const uint64_t count = outcome.tally.acknowledged.count();
  return count > 0 ? total.count() / static_cast<double>(count) : 0;
}

Json json_of(const Run& run) {
  const auto& [plan, outcome] = run;
  const Tally& tally = outcome.tally;
  const Latencies::Summary latency = tally.acknowledged.summarize();
  return {{"ops_per_s", rounded(outcome.per_s())},
          {"mean_us", rounded(latency.mean_us)},
          {"p50_us", rounded(latency.p50_us)},
          {"p99_us", rounded(latency.p99_us)},
          {"p999_us", rounded(latency.p999_us)},
          {"errors", tally.errors},
          {"ops", latency.count},
          {"conflicts", tally.conflicts},
          {"wrong_reads", tally.wrong_reads},
          {"unsent", outcome.unsent},
          {"elapsed_s", Seconds(outcome.elapsed).count()},
          {"per_second", outcome.per_second},
          {"generator_is_bottleneck", outcome.generator_is_bottleneck(plan)},
          {"generator_busy", rounded(outcome.busy, 100)},
          {"generator_cpu_us_per_op", rounded(microseconds_each(outcome.cpu, outcome), 1000)},
          {"start_delay_us", rounded(microseconds_each(tally.start_delays, outcome))},
          {"rate", plan.rate ? Json(*plan.rate) : Json()}};
}

Json json_of(const Options& options) {
  const Plan& plan = options.plan;
  return {{"workload", plan.workload.name},
          {"keys", plan.keys},
          {"key_size", Dataset::kKeyBytes},
          {"value_size", transfers(plan) ? Json() : Json(plan.value_bytes)},
          {"pairs", transfers(plan) ? Json(kPairsNames[static_cast<size_t>(plan.pairs)]) : Json()},
          {"loaded", options.load},
          {"clients", options.layout.clients},
          {"in_flight", options.layout.in_flight},
          {"batch", options.settings.batch},
          {"port", options.dpdk_file.empty() ? "socket" : "dpdk"},
          {"shared_socket", options.shared_socket},
          {"threads", options.layout.threads},
          {"cores", options.layout.cores},
          {"warmup", Seconds(plan.warmup).count()},
          {"seconds", Seconds(plan.duration).count()},
          {"version", IKADA_VERSION}};
}

void print_run(const Run& run) {
  const auto& [plan, outcome] = run;
  const Latencies::Summary latency = outcome.tally.acknowledged.summarize();
  print_line("{:.0f} operations a second, {}", outcome.per_s(),
             counted(outcome.tally.errors, "error"));
  print_line("latency in us: mean {:.0f}, p50 {:.0f}, p99 {:.0f}, p99.9 {:.0f}", latency.mean_us,
             latency.p50_us, latency.p99_us, latency.p999_us);
  if (transfers(plan) || plan.workload.has(Kind::kReadModifyWrite)) {
    print_line("{}", counted(outcome.tally.conflicts, "conflict"));
  }
  if (outcome.unsent > 0) print_line("{} were due but never sent", outcome.unsent);
}

void print_sweep(std::span<const Run> runs) {
  const auto whole = [](double number) { return fmt::format("{:.0f}", number); };
  std::vector<std::vector<std::string>> rows{
      {"RATE", "ACHIEVED", "P50 US", "P99 US", "P99.9 US", "ERRORS", "UNSENT"}};
  for (const auto& [plan, outcome] : runs) {
    const Latencies::Summary latency = outcome.tally.acknowledged.summarize();
    rows.push_back({fmt::to_string(*plan.rate), whole(outcome.per_s()), whole(latency.p50_us),
                    whole(latency.p99_us), whole(latency.p999_us),
                    std::to_string(outcome.tally.errors), std::to_string(outcome.unsent)});
  }
  cli::print_table(rows);
}

}  // namespace

std::string describe(const Options& options) {
  const Plan& plan = options.plan;
  const std::string data =
      transfers(plan) ? "accounts" : fmt::format("keys, {}-byte values", plan.value_bytes);
  return fmt::format("{}: {} {}, {}, {} in flight, {}, {}", plan.workload.name, plan.keys, data,
                     counted(options.layout.clients, "client"), options.layout.in_flight,
                     options.settings.batch ? "batched" : "not batched",
                     options.dpdk_file.empty() ? "UDP sockets" : "DPDK");
}

void print_second(int64_t second, const Tally& tally) {
  const Latencies::Summary latency = tally.acknowledged.summarize();
  cli::notice("{:>7} {:>9} ops/s   p50 {:>7.0f} us   p99 {:>7.0f} us   {}",
              second < 0 ? "warm-up" : fmt::format("{} s", second + 1), latency.count,
              latency.p50_us, latency.p99_us, counted(tally.errors, "error"));
}

void print_json(const Options& options, std::span<const Run> runs, std::optional<bool> conserved) {
  Json json = options.sweep ? Json::object() : json_of(runs.front());
  if (options.sweep) {
    for (const Run& run : runs) json["sweep"].push_back(json_of(run));
  }
  json.update(json_of(options));
  if (conserved) json["conserved"] = *conserved;
  print_line("{}", json.dump());
}

void print_text(const Options& options, std::span<const Run> runs, std::optional<bool> conserved) {
  print_line("{}", describe(options));
  options.sweep ? print_sweep(runs) : print_run(runs.front());
  if (conserved) print_line("the total {}", *conserved ? "is conserved" : "has changed");
}

}  // namespace ikada::bench
