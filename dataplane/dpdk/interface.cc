#include "dataplane/dpdk/interface.h"

#include <fmt/format.h>

#include "base/limits.h"
#include "dataplane/dpdk/ethdev_nic.h"

namespace ikada::dpdk {

Expected<Interface> Interface::open(const Settings& settings, const Workers& workers, size_t mtu) {
  if (mtu < kMinMtu || mtu > kMaxMtu) {
    return fail(fmt::format("the MTU must be from {} to {}, not {}", kMinMtu, kMaxMtu, mtu));
  }
  if (workers.base.port == 0) return fail("a DPDK node needs a UDP port other than 0");
  const auto subnet = Subnet::make(workers.base.ip, settings.netmask, settings.gateway);
  if (!subnet) return fail(subnet);
  auto devices = Ethdev::open(settings, mtu, workers);
  if (!devices) return fail(devices);
  return Interface(*std::move(devices), *subnet, mtu);
}

IpStack Interface::stack(size_t worker, const Clock& clock, PortRange ports) const {
  Eal::adopt_this_thread();
  std::vector<std::unique_ptr<Nic>> nics;
  nics.reserve(devices_.size());
  for (const auto& device : devices_) nics.push_back(std::make_unique<EthdevNic>(device, worker));
  return {std::move(nics), subnet_, ports, mtu_, clock, /*announces=*/worker == 0};
}

std::vector<std::string> Interface::steering() const {
  std::vector<std::string> lines;
  for (const auto& device : devices_) {
    if (!device->steering().empty()) lines.push_back(device->steering());
  }
  return lines;
}

}  // namespace ikada::dpdk
