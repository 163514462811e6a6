#pragma once

#include <deque>

#include "cli/cluster.h"
#include "tests/faults/host.h"
#include "tests/faults/switch.h"

namespace ikada::faults {

struct Layout {
  bool dpdk = false;
  size_t shards = 4;
};

// Four hosts and the clients' around one switch, with a cluster founded on the first three. It
// needs a mount namespace of its own, and leaves nothing behind.
class Testbed {
 public:
  static constexpr size_t kHosts = Switch::kPorts - 1;
  static constexpr size_t kClientsPort = kHosts;

  Testbed(Layout chosen, uint64_t seed);

  const cli::NetworkNamespace& network(size_t port) const { return networks_[port]; }
  ClientSettings settings(const char* file = "client.toml") const;

  // The command that runs `ikada` on this cluster, and what it takes to set up a node for it.
  Command ikada(const Command& arguments) const;
  Command node_flags() const;

  // The hosts that have a node.
  std::vector<size_t> occupied() const;

  // As of the last await_healthy().
  const cli::ClusterSurvey& survey() const { return survey_; }
  NodeId node_on(size_t host) const;

  // Throws if a node has crashed, and starts any that is down.
  void revive();

  // Until every shard has a leader and a settled membership, and every member is healthy.
  void await_healthy();

  // Until `ikada verify` has compared every replica. Throws if they differ.
  void verify();

  const Layout layout;

 private:
  TempFolder folder_;
  std::array<cli::NetworkNamespace, Switch::kPorts> networks_;
  cli::ClusterSurvey survey_{{}};

 public:
  Switch wire;
  std::deque<Host> hosts;
};

}  // namespace ikada::faults
