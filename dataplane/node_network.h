#pragma once

#include "dataplane/dpdk/interface.h"
#include "dataplane/dpdk/ip/ip_port.h"
#include "dataplane/dpdk/rings/exchange.h"
#include "dataplane/node.h"

namespace ikada::dataplane {

// One worker's place on the network.
struct WorkerPort {
  std::unique_ptr<Port> port;
  dpdk::IpPort* relay = nullptr;  // the same port, if it also works for other threads

  bool has_relayed() const { return relay != nullptr && relay->has_relayed(); }
};

// Where a node's threads get their ports: from the kernel, or from DPDK.
class NodeNetwork {
 public:
  explicit NodeNetwork(const NodeSettings& settings);

  // Before start().
  [[nodiscard]] Expected<std::unique_ptr<Port>> open_guest_port();

  // Before any worker opens its port. DPDK confines the calling thread to the workers' cores.
  [[nodiscard]] Expected<> start();

  // Once for each worker, on its own thread. `clock` must outlive the port.
  [[nodiscard]] Expected<WorkerPort> open_port(size_t worker, const Clock& clock);

  // Such as "kernel" or "net_ice".
  const std::string& drivers() const { return drivers_; }

  // For people, such as "a UDP socket".
  std::string description() const;

 private:
  const NodeSettings& settings_;
  dpdk::Workers workers_;
  std::optional<dpdk::Exchange> exchange_;
  std::optional<dpdk::Interface> interface_;
  std::string drivers_ = "kernel";
};

}  // namespace ikada::dataplane
