#include "cli/node_options.h"

#include <sched.h>

#include <algorithm>
#include <bit>
#include <sstream>

#include "base/loopback.h"
#include "cli/exit.h"
#include "cli/sql_options.h"
#include "cli/text.h"
#include "client/settings_file.h"

namespace ikada::cli {
namespace {

using client::Setting;
using client::TomlTable;
using enum NodeOption::Scope;

constexpr int64_t kMaxMebibytes = 16 * kKiB * kKiB;

int64_t in_mib(size_t bytes) { return static_cast<int64_t>(bytes / kMiB); }

std::vector<NodeOption> describe_options(const dataplane::NodeSettings& node,
                                         const dpdk::Settings& dpdk) {
  return {
      {"memory_mib", "--memory-mib", in_mib(node.memory_bytes), kNode,
       "The bound on resident memory, apart from DPDK's own. Most of it caches pages."},
      {"log_mib", "--log-mib", in_mib(node.log_bytes), kNode,
       "How much log gathers between checkpoints. As much again is kept for lagging followers."},
      {"log_folder", "--log-folder", "data", kNode,
       "Where the log is kept. A relative path starts at the node's folder."},
      {"pages_folder", "--pages-folder", "data", kNode,
       "Where the pages are kept. A relative path starts at the node's folder."},
      {"cores", "--cores", std::vector<Setting>{{2}, {3}}, kNode,
       "A CPU core for each worker, on which it spins. Without any, workers sleep when idle."},
      {"workers", "--workers", static_cast<int64_t>(node.workers), kNode,
       "How many workers share the shards, if no cores are named. Each takes the next UDP port."},
      {"management", "--management", "127.0.0.1:7400", kNode,
       "IP:PORT for metrics and the status page, or off. By default loopback, at the node's port."},
      {"management_host", "--management-host", "db1.example.com", kNode,
       "A DNS name under which they are served too. Otherwise only IP addresses and localhost."},
      {"sql.address", "--sql", "127.0.0.1:7432", kNode,
       "IP:PORT for PostgreSQL clients, or off. By default loopback, 32 above the node's port."},
      {"sql.certificate", "--sql-certificate", "server.crt", kNode,
       "A PEM chain for TLS, which is required off loopback. Without one the node signs its own."},
      {"sql.private_key", "--sql-private-key", "server.key", kNode,
       "The certificate's key. Relative paths of both start at the node's folder."},
      {"sql.max_connections", "--sql-max-connections",
       static_cast<int64_t>(node.sql.max_connections), kNode, "How many SQL sessions may be open."},
      {"dpdk.device", "--dpdk-device", "0000:3b:00.0", kNode,
       "A PCI address or a virtual device for DPDK, or several. Without one: a UDP socket."},
      {"dpdk.netmask", "--dpdk-netmask", ip_to_string(dpdk.netmask), kNode,
       "The netmask of the DPDK device's network."},
      {"dpdk.gateway", "--dpdk-gateway", "192.0.2.1", kNode,
       "The router to other networks. Without one the node reaches only its own."},
      {"dpdk.huge_pages", "--dpdk-no-huge-pages", dpdk.huge_pages, kNode,
       "Whether DPDK uses huge pages. Only virtual devices work without them."},
      {"mtu", "--mtu", static_cast<int64_t>(node.mtu), kCluster,
       "The largest IP packet that every path between nodes and clients carries."},
      {"timing.heartbeat_ms", "--heartbeat-ms", node.timing.heartbeat / 1ms, kCluster,
       "How often an idle leader calls its followers."},
      {"timing.election_min_ms", "--election-min-ms", node.timing.election_min / 1ms, kCluster,
       "The shortest silence after which a follower stands for election: 3 heartbeats or more."},
      {"timing.election_max_ms", "--election-max-ms", node.timing.election_max / 1ms, kCluster,
       "The longest such silence. Each follower draws its own between the two."},
      {"timing.leader_leases", "--leader-leases", node.timing.leader_leases, kCluster,
       "Lets the leader read alone. Safe only if no clock stands still or runs a tenth fast."},
  };
}

// A flag gives several devices in one word, with spaces between them.
Setting::Value devices_in(const NodeOption& option, const std::string& word) {
  std::vector<Setting> devices;
  std::istringstream names(word);
  for (std::string name; names >> name;) devices.push_back({name, std::string(option.flag)});
  return devices.size() == 1 ? devices.front().value : devices;
}

// A word of the wrong type stays text, and is refused when the option is applied.
Setting::Value number_in(const std::string& word) {
  if (const std::optional<int64_t> number = parse_integer(word)) return *number;
  return word;
}

// A flag gives several numbers with commas between them.
Setting::Value numbers_in(const NodeOption& option, const std::string& word) {
  std::vector<Setting> numbers;
  std::istringstream parts(word + ',');
  for (std::string part; std::getline(parts, part, ',');) {
    numbers.push_back({number_in(part), std::string(option.flag)});
  }
  return numbers;
}

Setting::Value value_of(const NodeOption& option, const std::string& word) {
  if (option.name == "dpdk.device") return devices_in(option, word);
  if (std::holds_alternative<bool>(option.example)) return word == "true";
  if (std::holds_alternative<int64_t>(option.example)) return number_in(word);
  if (std::holds_alternative<std::vector<Setting>>(option.example)) return numbers_in(option, word);
  return word;
}

uint32_t netmask_of(const Setting& setting) {
  const uint32_t mask = setting.parsed(parse_ip);
  if (std::countl_one(mask) != std::popcount(mask)) {
    setting.reject("must be a netmask such as 255.255.255.0");
  }
  return mask;
}

std::vector<unsigned> cores_in(const Setting& setting) {
  if (setting.list().empty() || setting.list().size() > dataplane::kMaxWorkers) {
    setting.reject(fmt::format("must name from 1 to {} cores", dataplane::kMaxWorkers));
  }
  std::vector<unsigned> cores;
  for (const Setting& each : setting.list()) {
    const auto core = static_cast<unsigned>(each.integer(0, CPU_SETSIZE - 1));
    if (std::ranges::contains(cores, core)) {
      setting.reject(fmt::format("names core {} twice, and each worker needs its own", core));
    }
    cores.push_back(core);
  }
  return cores;
}

void apply_workers(const TomlTable& options, dataplane::NodeSettings& node) {
  if (const Setting* cores = options.find("cores")) node.cores = cores_in(*cores);
  node.workers = std::max<size_t>(node.cores.size(), 1);
  if (const Setting* workers = options.find("workers")) {
    node.workers = workers->integer(1, dataplane::kMaxWorkers);
    if (!node.cores.empty() && node.cores.size() != node.workers) {
      workers->reject("is not the number of cores; with cores it can be left out");
    }
  }
}

dataplane::Management management_in(const TomlTable& options, Address address) {
  dataplane::Management management{Address{loopback_for(address.ip), address.port}};
  if (const Setting* given = options.find("management")) {
    management.is_default = false;
    management.address.reset();
    if (given->text() != "off") management.address = given->parsed(parse_address);
  }
  if (const Setting* host = options.find("management_host")) {
    management.host_name = host->text();
    if (management.host_name.find_first_of(":/ ") != std::string::npos) {
      host->reject("must be a bare name such as db1.example.com");
    }
  }
  return management;
}

}  // namespace

std::optional<dpdk::Settings> dpdk_in(const TomlTable& options, Address address) {
  const Setting* device = options.find("dpdk.device");
  const auto find = [&](std::string_view name) {
    const Setting* setting = options.find(name);
    if (setting != nullptr && device == nullptr) setting->reject("needs a DPDK device as well");
    return setting;
  };
  dpdk::Settings dpdk;
  if (const Setting* huge_pages = find("dpdk.huge_pages")) dpdk.huge_pages = huge_pages->boolean();
  if (const Setting* netmask = find("dpdk.netmask")) dpdk.netmask = netmask_of(*netmask);
  if (const Setting* gateway = find("dpdk.gateway")) {
    dpdk.gateway = gateway->parsed(parse_ip);
    if (((*dpdk.gateway ^ address.ip) & dpdk.netmask) != 0) {
      gateway->reject("is not on the same network as " + ip_to_string(address.ip));
    }
  }
  if (device == nullptr) return std::nullopt;
  if (!std::holds_alternative<std::vector<Setting>>(device->value)) {
    dpdk.devices = {device->text()};
  } else {
    for (const Setting& each : device->list()) dpdk.devices.push_back(each.text());
  }
  if (dpdk.devices.empty() || dpdk.devices.size() > dpdk::Settings::kMaxDevices) {
    device->reject(fmt::format("must name from 1 to {} devices", dpdk::Settings::kMaxDevices));
  }
  return dpdk;
}

std::span<const NodeOption> node_options() {
  static const std::vector<NodeOption> options = describe_options({}, {});
  return options;
}

TomlTable options_from(const NodeFlags& flags, size_t position, size_t count) {
  TomlTable options;
  for (const NodeOption& option : node_options()) {
    const auto given = flags.find(option.name);
    if (given == flags.end()) continue;
    const std::vector<std::string>& words = given->second;
    if (words.size() != 1 && (option.scope == kCluster || words.size() != count)) {
      refuse(fmt::format("{} must be given once{}", option.flag,
                         option.scope == kNode ? ", or once for each node" : ""));
    }
    options.set(option.name,
                {value_of(option, words[position % words.size()]), std::string(option.flag)});
  }
  return options;
}

void apply_options(const TomlTable& options, const std::filesystem::path& folder,
                   dataplane::NodeSettings& settings) {
  const auto folder_in = [&](std::string_view name) {
    const Setting* setting = options.find(name);
    return setting != nullptr ? folder / setting->text() : settings.data_folder;
  };
  settings.log_folder = folder_in("log_folder");
  settings.pages_folder = folder_in("pages_folder");
  if (const Setting* memory = options.find("memory_mib")) {
    settings.memory_bytes =
        memory->integer(in_mib(dataplane::kMinMemoryBytes), kMaxMebibytes) * kMiB;
  }
  if (const Setting* log = options.find("log_mib")) {
    settings.log_bytes = log->integer(in_mib(dataplane::kMinLogBytes), kMaxMebibytes) * kMiB;
  }
  apply_workers(options, settings);
  settings.dpdk = dpdk_in(options, settings.address);
  settings.management = management_in(options, settings.address);
  settings.sql = sql_in(options, folder, settings.address);
  settings.mtu = mtu_in(options);
  settings.timing = timing_in(options);
}

}  // namespace ikada::cli
