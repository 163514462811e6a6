// `ikada-bench`: puts a cluster under load through the public client, and reports how it did.

#include <nlohmann/json.hpp>

#include "base/limits.h"
#include "bench/dataset.h"
#include "bench/driver.h"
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
};

void add_options(CLI::App& app, Arguments& args) {
  Plan& plan = args.plan;
  app.add_option("--config", args.config, "The cluster's client.toml")
      ->envname("IKADA_CONFIG")
      ->required();
  app.option_defaults()->always_capture_default();
  app.add_option("--workload", args.workload, "put, or get, which first loads the keys");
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
  if (args.workload != "put" && args.workload != "get") {
    cli::refuse("the workload '" + args.workload + "' is not available; there are put and get");
  }
  plan.workload = args.workload == "get" ? Workload::kGet : Workload::kPut;
  plan.duration = cli::seconds_of("--seconds", args.seconds);
  if (plan.rate) plan.rate = cli::within("--rate", *plan.rate, 0.001, 1e9);
  if (app.count("--clients") == 0) plan.clients = std::min(plan.clients, plan.in_flight);
  if (plan.clients > plan.in_flight) cli::refuse("--in-flight must be at least --clients");
}

double per_second(const Outcome& outcome) {
  return static_cast<double>(outcome.acknowledged.count) / Seconds(outcome.elapsed).count();
}

void print_json(const Arguments& args, const Outcome& outcome) {
  using Json = nlohmann::ordered_json;
  const auto tenths = [](double value) { return std::round(value * 10) / 10; };
  const Latencies::Summary& latency = outcome.acknowledged;
  const Json json{{"ops_per_s", tenths(per_second(outcome))},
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
                  {"value_size", args.plan.value_bytes},
                  {"clients", args.plan.clients},
                  {"in_flight", args.plan.in_flight},
                  {"rate", args.plan.rate ? Json(*args.plan.rate) : Json()},
                  {"batch", !args.no_batch},
                  {"seconds", args.seconds},
                  {"version", IKADA_VERSION}};
  print_line("{}", json.dump());
}

void print_text(const Arguments& args, const Outcome& outcome) {
  const Latencies::Summary& latency = outcome.acknowledged;
  print_line("{}: {} keys, {}-byte values, {}, {} in flight, {}", args.workload, args.plan.keys,
             args.plan.value_bytes, cli::counted(args.plan.clients, "client"), args.plan.in_flight,
             args.no_batch ? "not batched" : "batched");
  print_line("{:.0f} operations a second, {}", per_second(outcome),
             cli::counted(outcome.errors, "error"));
  print_line("latency in us: mean {:.0f}, p50 {:.0f}, p99 {:.0f}, p99.9 {:.0f}", latency.mean_us,
             latency.p50_us, latency.p99_us, latency.p999_us);
  if (outcome.unsent > 0) print_line("{} were due but never sent", outcome.unsent);
}

void measure(const Arguments& args) {
  ClientSettings settings = ClientSettings::from_file(args.config);
  settings.keyspace = kBenchmarkKeyspace;
  if (args.plan.workload == Workload::kGet) {
    cli::succeeded(load(settings, args.plan.keys, args.plan.value_bytes).first_error);
  }

  settings.batch = !args.no_batch;
  const Outcome outcome = drive(settings, args.plan);
  if (outcome.acknowledged.count + outcome.wrong_reads == 0) cli::succeeded(outcome.first_error);
  args.json ? print_json(args, outcome) : print_text(args, outcome);
  if (outcome.errors > 0) cli::notice("The first error: {}", outcome.first_error.reason);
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
