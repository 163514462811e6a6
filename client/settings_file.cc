#include "client/settings_file.h"

#include <ikada/client.h>
#include <netinet/in.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "base/limits.h"

namespace ikada::client {
namespace {

using std::chrono::milliseconds;

constexpr std::string_view kHeartbeat = "timing.heartbeat_ms";
constexpr std::string_view kElectionMin = "timing.election_min_ms";
constexpr std::string_view kElectionMax = "timing.election_max_ms";
constexpr std::string_view kLeaderLeases = "timing.leader_leases";

constexpr auto kClientSettings =
    std::to_array<std::string_view>({"cluster", "key", "nodes", "timeout_ms", "mtu", kHeartbeat,
                                     kElectionMin, kElectionMax, kLeaderLeases});

// Fewer would let a single lost heartbeat start an election.
constexpr int kMinHeartbeatsPerElection = 3;

Duration duration_in(const TomlTable& table, std::string_view name, Duration fallback,
                     milliseconds max) {
  const Setting* setting = table.find(name);
  return setting != nullptr ? milliseconds(setting->integer(1, max.count())) : fallback;
}

std::string in_ms(Duration duration) { return std::to_string(duration / 1ms) + " ms"; }

// Two settings disagree. The defaults agree, so at least one of them was given.
[[noreturn]] void reject_pair(const TomlTable& table, std::string_view first,
                              std::string_view second, const std::string& why) {
  table.require(table.find(first) != nullptr ? first : second).reject(why);
}

}  // namespace

TomlTable read_client_file(const std::filesystem::path& path) {
  TomlTable table = TomlTable::read(path, kClientSettings);
  timing_in(table);  // only new nodes use it, but a mistake should not wait for one
  return table;
}

ClusterId cluster_in(const TomlTable& table) {
  const Setting& setting = table.require("cluster");
  const std::string_view digits = setting.text();
  ClusterId cluster;
  const auto parsed = std::from_chars(digits.begin(), digits.end(), cluster.value, 16);
  if (digits.size() != 2 * sizeof cluster.value || parsed.ptr != digits.end() || !cluster) {
    setting.reject("must be the 16 hexadecimal digits that `ikada init` wrote");
  }
  return cluster;
}

link::Key key_in(const TomlTable& table) { return table.require("key").parsed(link::Key::parse); }

size_t mtu_in(const TomlTable& table) {
  const Setting* mtu = table.find("mtu");
  return mtu != nullptr ? mtu->integer(kMinMtu, kMaxMtu) : kDefaultMtu;
}

Timing timing_in(const TomlTable& table) {
  Timing timing;
  timing.heartbeat = duration_in(table, kHeartbeat, timing.heartbeat, 1min);
  timing.election_min = duration_in(table, kElectionMin, timing.election_min, 10min);
  timing.election_max = duration_in(table, kElectionMax, timing.election_max, 10min);
  if (const Setting* leases = table.find(kLeaderLeases)) timing.leader_leases = leases->boolean();

  if (timing.election_min < kMinHeartbeatsPerElection * timing.heartbeat) {
    reject_pair(table, kElectionMin, kHeartbeat,
                "the shortest election timeout, " + in_ms(timing.election_min) +
                    ", must last at least " + std::to_string(kMinHeartbeatsPerElection) +
                    " heartbeats of " + in_ms(timing.heartbeat));
  }
  if (timing.election_max <= timing.election_min) {
    reject_pair(table, kElectionMax, kElectionMin,
                "the longest election timeout, " + in_ms(timing.election_max) +
                    ", must be above the shortest, " + in_ms(timing.election_min));
  }
  return timing;
}

Address node_address(const Setting& setting) {
  const Address address = setting.parsed(parse_address);
  if (address.ip == INADDR_ANY || address.ip == INADDR_BROADCAST || IN_MULTICAST(address.ip)) {
    setting.reject(ip_to_string(address.ip) + " is not one host's address; give the one that " +
                   "others reach the node at");
  }
  return address;
}

std::vector<Address> node_addresses(const std::vector<Setting>& list) {
  std::vector<Address> addresses;
  for (const Setting& setting : list) {
    const Address address = node_address(setting);
    if (std::ranges::contains(addresses, address)) {
      setting.reject(to_string(address) + " is listed twice");
    }
    addresses.push_back(address);
  }
  return addresses;
}

}  // namespace ikada::client

namespace ikada {

ClientSettings ClientSettings::from_file(const std::string& path) {
  const client::TomlTable table = client::read_client_file(path);
  ClientSettings settings{.cluster = cluster_in(table).value, .mtu = mtu_in(table)};
  settings.timeout = client::duration_in(table, "timeout_ms", settings.timeout, 24h);

  const client::Setting& nodes = table.require("nodes");
  for (const Address node : node_addresses(nodes.list())) settings.nodes.push_back(to_string(node));
  if (settings.nodes.empty()) nodes.reject("must name at least one node");
  settings.key = key_in(table).text();
  settings.key_file = std::filesystem::absolute(path);
  return settings;
}

}  // namespace ikada
