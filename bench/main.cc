// `ikada-bench`: puts a cluster under load through the public client, and reports how it did.

#include <map>
#include <nlohmann/json.hpp>

#include "base/limits.h"
#include "bench/dataset.h"
#include "bench/driver.h"
#include "bench/transfers.h"
#include "cli/command_line.h"
#include "cli/text.h"

namespace ikada::bench {
namespace {

using cli::print_line;
using Seconds = std::chrono::duration<double>;

constexpr uint32_t kBenchmarkKeyspace = 1;
constexpr size_t kMaxClients = 1000;
constexpr size_t kMaxInFlight = 1'000'000;

struct Arguments {
  std::string config;
  std::string workload = "put";
  Plan plan;
  double seconds = Seconds(plan.duration).count();
  bool no_batch = false;
  bool json = false;

  bool transfers() const { return plan.workload == Workload::kTransfer; }
};

void add_options(CLI::App& app, Arguments& args) {
  Plan& plan = args.plan;
  app.add_option("--config", args.config, "The cluster's client.toml")
      ->envname("IKADA_CONFIG")
      ->required();
  app.option_defaults()->always_capture_default();
  app.add_option("--workload", args.workload, "put, get or transfer; the last two load the keys");
  app.add_option("--keys", plan.keys, "How many 16-byte keys to draw from, uniformly")
      ->check(CLI::Range(uint64_t{1}, Dataset::kMaxKeys));
  app.add_option("--value-size", plan.value_bytes, "Bytes in a value")
      ->check(CLI::Range(size_t{0}, kMaxValueBytes));
  app.add_option("--clients", plan.clients, "Clients, each with a socket and a session")
      ->check(CLI::Range(size_t{1}, kMaxClients));
  app.add_option("--in-flight", plan.in_flight, "Operations in flight, over all clients")
      ->check(CLI::Range(size_t{1}, kMaxInFlight));
  app.add_option("--seconds", args.seconds, "How long to measure");
  app.option_defaults()->always_capture_default(false);
  app.add_option("--rate", plan.rate,
                 "Start this many a second, and time each from when it was due");
  app.add_flag("--no-batch", args.no_batch, "Send one operation a datagram");
  app.add_flag("--json", args.json, "Print JSON");
}

void complete_plan(const CLI::App& app, Arguments& args) {
  Plan& plan = args.plan;
  const std::map<std::string, Workload> workloads{
      {"put", Workload::kPut}, {"get", Workload::kGet}, {"transfer", Workload::kTransfer}};
  if (!workloads.contains(args.workload)) {
    cli::refuse("the workload '" + args.workload +
                "' is not available; there are put, get and transfer");
  }
  plan.workload = workloads.at(args.workload);
  if (args.transfers() && plan.keys < 2) cli::refuse("a transfer needs --keys of at least 2");
  plan.duration = cli::seconds_of("--seconds", args.seconds);
  if (plan.rate) plan.rate = cli::within("--rate", *plan.rate, 0.001, 1e9);
  if (app.count("--clients") == 0) plan.clients = std::min(plan.clients, plan.in_flight);
  if (plan.clients > plan.in_flight) cli::refuse("--in-flight must be at least --clients");
}

double per_second(const Outcome& outcome) {
  return static_cast<double>(outcome.acknowledged.count) / Seconds(outcome.elapsed).count();
}

void print_json(const Arguments& args, const Outcome& outcome, bool conserved) {
  using Json = nlohmann::ordered_json;
  const auto tenths = [](double value) { return std::round(value * 10) / 10; };
  const Latencies::Summary& latency = outcome.acknowledged;
  Json json{{"ops_per_s", tenths(per_second(outcome))},
            {"mean_us", tenths(latency.mean_us)},
            {"p50_us", tenths(latency.p50_us)},
            {"p99_us", tenths(latency.p99_us)},
            {"p999_us", tenths(latency.p999_us)},
            {"errors", outcome.errors},
            {"ops", latency.count},
            {"wrong_reads", outcome.wrong_reads},
            {"unsent", outcome.unsent},
            {"elapsed_s", Seconds(outcome.elapsed).count()},
            {"workload", args.workload},
            {"keys", args.plan.keys},
            {"key_size", Dataset::kKeyBytes},
            {"value_size", args.transfers() ? Json() : Json(args.plan.value_bytes)},
            {"clients", args.plan.clients},
            {"in_flight", args.plan.in_flight},
            {"rate", args.plan.rate ? Json(*args.plan.rate) : Json()},
            {"batch", !args.no_batch},
            {"seconds", args.seconds},
            {"version", IKADA_VERSION}};
  if (args.transfers()) json.update({{"conflicts", outcome.conflicts}, {"conserved", conserved}});
  print_line("{}", json.dump());
}

void print_text(const Arguments& args, const Outcome& outcome, bool conserved) {
  const Latencies::Summary& latency = outcome.acknowledged;
  const std::string data =
      args.transfers() ? "accounts" : fmt::format("keys, {}-byte values", args.plan.value_bytes);
  print_line("{}: {} {}, {}, {} in flight, {}", args.workload, args.plan.keys, data,
             cli::counted(args.plan.clients, "client"), args.plan.in_flight,
             args.no_batch ? "not batched" : "batched");
  print_line("{:.0f} operations a second, {}", per_second(outcome),
             cli::counted(outcome.errors, "error"));
  print_line("latency in us: mean {:.0f}, p50 {:.0f}, p99 {:.0f}, p99.9 {:.0f}", latency.mean_us,
             latency.p50_us, latency.p99_us, latency.p999_us);
  if (args.transfers()) {
    print_line("{}; the total {}", cli::counted(outcome.conflicts, "conflict"),
               conserved ? "is conserved" : "has changed");
  }
  if (outcome.unsent > 0) print_line("{} were due but never sent", outcome.unsent);
}

void measure(const Arguments& args) {
  ClientSettings settings = ClientSettings::from_file(args.config);
  settings.keyspace = kBenchmarkKeyspace;
  if (args.plan.workload == Workload::kGet) {
    cli::succeeded(load(settings, args.plan.keys, args.plan.value_bytes).first_error);
  }
  if (args.transfers()) cli::succeeded(open_accounts(settings, args.plan.keys));

  ClientSettings measured = settings;
  measured.batch = !args.no_batch;
  const Outcome outcome = drive(measured, args.plan);
  if (outcome.acknowledged.count + outcome.wrong_reads == 0) cli::succeeded(outcome.first_error);
  const bool conserved = !args.transfers() || total_is_conserved(settings, args.plan.keys);
  args.json ? print_json(args, outcome, conserved) : print_text(args, outcome, conserved);
  if (outcome.errors > 0) cli::notice("The first error: {}", outcome.first_error.reason);
  if (!conserved) throw cli::Failure(cli::Exit::kNo, "the accounts no longer add up");
  if (outcome.wrong_reads > 0) throw cli::Failure(cli::Exit::kNo, "some reads were wrong");
}

void parse_and_run(int argc, char** argv) {
  Arguments args;
  CLI::App app("Measures an Ikada cluster, in a keyspace apart from users' keys.", "ikada-bench");
  add_options(app, args);
  if (!cli::parse_command_line(app, argc, argv)) return;
  complete_plan(app, args);
  measure(args);
}

}  // namespace
}  // namespace ikada::bench

int main(int argc, char** argv) {
  return ikada::cli::run_program("ikada-bench", [&] { ikada::bench::parse_and_run(argc, argv); });
}
