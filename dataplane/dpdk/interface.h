#pragma once

#include <memory>

#include "base/error.h"
#include "base/io/clock.h"
#include "dataplane/dpdk/ip/ip_stack.h"
#include "dataplane/dpdk/settings.h"
#include "dataplane/dpdk/workers.h"

namespace ikada::dpdk {

class Ethdev;

// A host's address on its DPDK devices, which have a pair of queues for each of its workers.
class Interface {
 public:
  // Starts DPDK and the devices. A process may call this once. The calling thread
  // ends up confined to the workers' cores, or without any keeps the CPUs that it had.
  [[nodiscard]] static Expected<Interface> open(const Settings& settings, const Workers& workers,
                                                size_t mtu);

  // Once for each worker, on its own thread. `clock` must outlive the stack.
  IpStack stack(size_t worker, const Clock& clock, PortRange ports = kAllPorts) const;

  // For people: a line for each device on how its packets reach the right one of several workers.
  std::vector<std::string> steering() const;

 private:
  Interface(std::vector<std::shared_ptr<Ethdev>> devices, const Subnet& subnet, size_t mtu)
      : devices_(std::move(devices)), subnet_(subnet), mtu_(mtu) {}

  std::vector<std::shared_ptr<Ethdev>> devices_;
  Subnet subnet_;
  size_t mtu_;
};

}  // namespace ikada::dpdk
