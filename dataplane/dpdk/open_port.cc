#include "dataplane/dpdk/open_port.h"

#include <fmt/format.h>

#include "base/limits.h"
#include "dataplane/dpdk/ethdev_nic.h"
#include "dataplane/dpdk/ip/ip_port.h"

namespace ikada::dpdk {

Expected<std::unique_ptr<Port>> open_port(const Settings& settings, Address local, size_t mtu,
                                          std::optional<unsigned> core, const Clock& clock) {
  if (mtu < kMinMtu || mtu > kMaxMtu) {
    return fail(fmt::format("the MTU must be from {} to {}, not {}", kMinMtu, kMaxMtu, mtu));
  }
  if (local.port == 0) return fail("a DPDK node needs a UDP port other than 0");
  const auto subnet = Subnet::make(local.ip, settings.netmask, settings.gateway);
  if (!subnet) return fail(subnet);
  auto device = Ethdev::open(settings, mtu, core);
  if (!device) return fail(device);
  return std::make_unique<IpPort>(std::make_unique<EthdevNic>(std::move(*device)), *subnet,
                                  local.port, mtu, clock);
}

}  // namespace ikada::dpdk
