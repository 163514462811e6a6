#include "bench/options.h"

#include <fmt/format.h>
#include <sched.h>

#include <charconv>

#include "base/limits.h"
#include "bench/dataset.h"
#include "cli/command_line.h"

namespace ikada::bench {
namespace {

using cli::refuse;

constexpr uint32_t kBenchmarkKeyspace = 1;

// Fewer clients gain more from sending trains of datagrams, each on its own socket.
constexpr size_t kMinClientsToShareASocket = 64;

constexpr size_t kMaxClients = 60'000;
constexpr size_t kMaxInFlight = 1'000'000;
constexpr size_t kMaxThreads = 256;
static_assert(kMaxClients < kMaxSessions);

// What is checked, or combined with other flags, before it goes into Options.
struct Words {
  std::string config;
  std::string workload{Plan().workload.name};
  double seconds = Seconds(Plan().duration).count();
  double warmup = 0;
  std::string sweep;
  std::string pairs{kPairsNames.front()};
  bool no_batch = false;
  bool own_sockets = false;
  bool preload = false;
  bool no_load = false;
};

std::string workload_names() {
  std::string names;
  for (const Workload& each : kWorkloads) names.append(names.empty() ? "" : ", ").append(each.name);
  return names;
}

void add_work_options(CLI::App& app, Plan& plan, Words& words) {
  app.add_option("--workload", words.workload, workload_names())->capture_default_str();
  // Half of all numbers are left for inserts.
  app.add_option("--keys", plan.keys, "How many 16-byte keys to draw from")
      ->transform(cli::whole_number(1, Dataset::kMaxKeys / 2))
      ->capture_default_str();
  app.add_option("--value-size", plan.value_bytes, "Bytes in a value")
      ->transform(cli::whole_number(0, kMaxValueBytes))
      ->capture_default_str();
  app.add_option("--pairs", words.pairs,
                 "A transfer's accounts: within a shard, across two, or any")
      ->capture_default_str();
  app.add_option("--seconds", words.seconds, "How long to measure")->capture_default_str();
  app.add_option("--warmup", words.warmup, "Seconds to run before that");
  CLI::Option* preload =
      app.add_flag("--preload", words.preload, "Write every key first, even before `put`");
  app.add_flag("--no-load", words.no_load, "Use the keys that an earlier run loaded")
      ->excludes(preload);
}

void add_layout_options(CLI::App& app, Options& options, Words& words) {
  Layout& layout = options.layout;
  app.add_option("--clients", layout.clients, "Clients, each with its own address and session")
      ->transform(cli::whole_number(1, kMaxClients))
      ->capture_default_str();
  app.add_option("--in-flight", layout.in_flight, "Operations in flight, over all clients")
      ->transform(cli::whole_number(1, kMaxInFlight))
      ->capture_default_str();
  app.add_flag("--no-batch", words.no_batch, "One operation a datagram");
  app.add_option("--threads", layout.threads, "Threads that share the clients out")
      ->transform(cli::whole_number(1, kMaxThreads))
      ->capture_default_str();
  app.add_option("--cores", layout.cores, "A core for each thread, such as 2,3")
      ->delimiter(',')
      ->transform(cli::whole_number(0, CPU_SETSIZE - 1));
  app.add_flag("--own-sockets", words.own_sockets, "A socket for each client, even on loopback");
  app.add_option("--dpdk", options.dpdk_file, "Use the DPDK devices in this file, not sockets")
      ->envname("IKADA_BENCH_DPDK")
      ->type_name("FILE");
}

void add_rate_options(CLI::App& app, Options& options, Words& words) {
  CLI::Option* rate = app.add_option(
      "--rate", options.plan.rate, "Start this many a second, and time each from when it was due");
  CLI::Option* sweep =
      app.add_option("--sweep", words.sweep,
                     "Run at each of these rates, or else at 10% to 100% of the peak")
          ->expected(0, 1)
          ->type_name("[RATE,...]")
          ->excludes(rate);
  app.add_option("--plot", options.plot_file, "Draw the sweep's latency against throughput")
      ->type_name("FILE.svg")
      ->needs(sweep);
}

double rate_of(const char* flag, double rate) { return cli::within(flag, rate, 0.001, 1e9); }

std::vector<double> rates_in(const std::string& list) {
  std::vector<double> rates;
  std::istringstream words(list);
  for (std::string word; std::getline(words, word, ',');) {
    double rate = 0;
    if (std::from_chars(word.data(), word.data() + word.size(), rate).ptr != &word[word.size()]) {
      refuse("--sweep takes rates with commas between them, such as 1000,2000");
    }
    rates.push_back(rate_of("--sweep", rate));
  }
  return rates;
}

void complete_plan(Plan& plan, const Words& words) {
  const auto* workload = std::ranges::find(kWorkloads, words.workload, &Workload::name);
  if (workload == kWorkloads.end()) {
    refuse(
        fmt::format("there is no workload '{}'; there are {}", words.workload, workload_names()));
  }
  plan.workload = *workload;
  if (workload->has(Kind::kTransfer) && plan.keys < 2) {
    refuse("a transfer needs --keys of at least 2");
  }
  const auto* pairs = std::ranges::find(kPairsNames, words.pairs);
  if (pairs == kPairsNames.end()) refuse("--pairs is any, within or across");
  plan.pairs = static_cast<Pairs>(pairs - kPairsNames.begin());
  // With fewer, there may be no such pair.
  if (plan.pairs != Pairs::kAny && plan.keys <= kMaxShards) {
    refuse(fmt::format("--pairs needs --keys of more than {}", kMaxShards));
  }
  plan.duration = cli::seconds_of("--seconds", words.seconds);
  if (words.warmup != 0) plan.warmup = cli::seconds_of("--warmup", words.warmup);
  if (plan.rate) plan.rate = rate_of("--rate", *plan.rate);
}

// A count that was not given gives way to those that were.
void complete_layout(const CLI::App& app, size_t value_bytes, Layout& layout) {
  if (app.count("--threads") == 0) layout.threads = std::max<size_t>(layout.cores.size(), 1);
  if (app.count("--in-flight") == 0) {
    constexpr size_t kValueBytesInFlight = 8 * kMiB;
    const size_t within_bytes = kValueBytesInFlight / std::max<size_t>(value_bytes, 1);
    layout.in_flight = std::max(std::min(layout.in_flight, within_bytes), layout.clients);
  }
  if (app.count("--clients") == 0) {
    layout.clients = std::min(std::max(layout.clients, layout.threads), layout.in_flight);
  }
  if (layout.clients > layout.in_flight) refuse("--in-flight must be at least --clients");
  if (layout.threads > layout.clients) refuse("--clients must be at least --threads");
  if (!layout.cores.empty() && layout.cores.size() != layout.threads) {
    refuse("--cores must name one core for each of --threads");
  }
}

bool all_on_loopback(const std::vector<std::string>& nodes) {
  return std::ranges::all_of(nodes,
                             [](const std::string& node) { return node.starts_with("127."); });
}

}  // namespace

std::optional<Options> parse_options(int argc, char** argv) {
  Options options;
  Words words;
  CLI::App app("Measures an Ikada cluster, in a keyspace apart from users' keys.", "ikada-bench");
  app.add_option("--config", words.config, "The cluster's client.toml")
      ->envname("IKADA_CONFIG")
      ->required();
  add_work_options(app, options.plan, words);
  add_layout_options(app, options, words);
  add_rate_options(app, options, words);
  app.add_flag("--json", options.json, "Print JSON");
  if (!cli::parse_command_line(app, argc, argv)) return std::nullopt;

  complete_plan(options.plan, words);
  complete_layout(app, options.plan.value_bytes, options.layout);
  if (!options.dpdk_file.empty() && options.layout.threads > 1) {
    refuse("over DPDK there is one thread; run several generators, each with its own device");
  }
  options.load = words.preload || (options.plan.workload.reads() && !words.no_load);
  if (app.count("--sweep") > 0) options.sweep = rates_in(words.sweep);

  options.settings = ClientSettings::from_file(words.config);
  options.settings.keyspace = kBenchmarkKeyspace;
  options.settings.batch = !words.no_batch;
  options.shared_socket = options.dpdk_file.empty() && !words.own_sockets &&
                          options.layout.clients >= kMinClientsToShareASocket &&
                          all_on_loopback(options.settings.nodes);
  return options;
}

}  // namespace ikada::bench
