#include "dataplane/dpdk/open_port.h"

#include <fmt/format.h>

#include "base/limits.h"
#include "dataplane/dpdk/ethdev_nic.h"
#include "dataplane/dpdk/ip/ip_port.h"

namespace ikada::dpdk {

Expected<IpStack> open_stack(const Settings& settings, uint32_t ip, PortRange ports, size_t mtu,
                             std::optional<unsigned> core, const Clock& clock) {
  if (mtu < kMinMtu || mtu > kMaxMtu) {
    return fail(fmt::format("the MTU must be from {} to {}, not {}", kMinMtu, kMaxMtu, mtu));
  }
  if (ports.first == 0) return fail("a DPDK node needs a UDP port other than 0");
  const auto subnet = Subnet::make(ip, settings.netmask, settings.gateway);
  if (!subnet) return fail(subnet);
  auto devices = Ethdev::open(settings, mtu, core);
  if (!devices) return fail(devices);
  std::vector<std::unique_ptr<Nic>> nics;
  for (auto& device : *devices) nics.push_back(std::make_unique<EthdevNic>(std::move(device)));
  return IpStack(std::move(nics), *subnet, ports, mtu, clock);
}

Expected<std::unique_ptr<Port>> open_port(const Settings& settings, Address local, size_t mtu,
                                          std::optional<unsigned> core, const Clock& clock) {
  auto stack = open_stack(settings, local.ip, {local.port, local.port}, mtu, core, clock);
  if (!stack) return fail(stack);
  return std::make_unique<IpPort>(std::move(*stack), local.port);
}

}  // namespace ikada::dpdk
