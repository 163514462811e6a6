#include "tests/faults/testbed.h"

#include <fmt/format.h>

#include "cli/exit.h"
#include "cli/folders.h"
#include "tests/sim/timeline.h"

namespace ikada::faults {
namespace {

constexpr uint32_t kFounders = 3;
constexpr int kCouldNotCompare = static_cast<int>(cli::Exit::kUnavailable);

Address address_of(size_t port) {
  return {cli::VirtualNetwork::kBaseIp + static_cast<uint32_t>(port) + 1, 7400};
}

}  // namespace

Testbed::Testbed(Layout chosen, uint64_t seed) : layout(chosen), wire(networks_, seed) {
  for (size_t port = 0; port < Switch::kPorts; ++port) {
    const auto ip = [&](const Command& words) { run(network(port).inside(Command{"ip"} + words)); };
    ip({"link", "set", "lo", "up"});
    ip({"link", "set", Switch::kInterface, "up", "txqueuelen", "4096"});
    // The kernel would answer in a DPDK node's place.
    if (port == kClientsPort || !layout.dpdk) {
      ip({"address", "add", ip_to_string(address_of(port).ip) + "/24", "dev", Switch::kInterface});
    }
    if (port == kClientsPort) continue;
    hosts.emplace_back(network(port), address_of(port), folder_ / fmt::format("host{}", port + 1));
  }

  Command init = tests::built("ikada") + Command{"init", folder_ / "cluster"} + node_flags() +
                 Command{"--shards", std::to_string(layout.shards)};
  for (size_t host = 0; host < kFounders; ++host) {
    init = init + Command{"--node", to_string(hosts[host].address)};
  }
  run(init);
  for (uint32_t host = 0; host < kFounders; ++host) {
    run({"mv", cli::node_folder(folder_ / "cluster", {host + 1}), hosts[host].folder()});
    hosts[host].adopt_node();
  }
}

ClientSettings Testbed::settings(const char* file) const {
  return ClientSettings::from_file(folder_ / "cluster" / file);
}

Command Testbed::ikada(const Command& arguments) const {
  const Command program =
      tests::built("ikada") + Command{"--config", folder_ / "cluster/admin.toml"};
  return network(kClientsPort).inside(program + arguments);
}

// Small pools and logs make evictions, checkpoints and snapshots common.
Command Testbed::node_flags() const {
  Command small{fmt::format("--memory-mib={}", 128 + 8 * layout.shards), "--log-mib=32",
                layout.shards > 1 ? "--workers=2" : "--workers=1"};
  if (!layout.dpdk) return small;
  return small + Command{"--dpdk-no-huge-pages", "--dpdk-device",
                         cli::VirtualNetwork::node_flags().at("dpdk.device").front()};
}

std::vector<size_t> Testbed::occupied() const {
  std::vector<size_t> found;
  for (size_t host = 0; host < kHosts; ++host) {
    if (hosts[host].has_node()) found.push_back(host);
  }
  return found;
}

NodeId Testbed::node_on(size_t host) const {
  for (const cli::ClusterSurvey::Node& node : survey_.nodes()) {
    if (node.member.address == hosts[host].address) return node.member.id;
  }
  throw sim::Violation("no member is at " + to_string(hosts[host].address));
}

void Testbed::revive() {
  for (Host& host : hosts) {
    host.check();
    host.start();
  }
}

void Testbed::await_healthy() {
  std::optional<cli::Cluster> cluster;
  network(kClientsPort).visit([&] { cluster.emplace(settings("admin.toml")); });
  tests::await("every member to be healthy", [&] {
    revive();
    survey_ = cluster->survey_all();
    return std::ranges::all_of(survey_.shards(), &cli::Survey::healthy);
  });
}

// Its reading may be what finds damage, and that replica is then repaired instead of compared.
void Testbed::verify() {
  tests::await("`ikada verify` to compare every replica", [&] {
    await_healthy();
    const tests::Ended ended = tests::Program(ikada({"verify", "--timeout", "30"})).finish();
    if (ended.status == 0 || ended.status == kCouldNotCompare) return ended.status == 0;
    throw sim::Violation("`ikada verify` failed: " + ended.output + ended.errors);
  });
}

}  // namespace ikada::faults
