#include "dataplane/dpdk/ip/subnet.h"

#include <bit>

#include "base/address.h"

namespace ikada::dpdk {
namespace {

constexpr uint32_t kLoopbackOctet = 127;
constexpr uint32_t kFirstMulticastOctet = 224;

}  // namespace

Expected<Subnet> Subnet::make(uint32_t own_ip, uint32_t netmask, std::optional<uint32_t> gateway) {
  if (std::countl_one(netmask) != std::popcount(netmask)) {
    return fail(ip_to_string(netmask) + " is not a netmask; one looks like 255.255.255.0");
  }
  const Subnet subnet(own_ip, netmask, gateway);
  const std::string place = ip_to_string(own_ip) + " with netmask " + ip_to_string(netmask);
  if (!subnet.is_host(own_ip)) {
    return fail("a DPDK node cannot be " + place + "; give it a host address on its network");
  }
  if (gateway && !(subnet.contains(*gateway) && subnet.is_other_host(*gateway))) {
    return fail("the gateway " + ip_to_string(*gateway) + " is not a neighbour of " + place +
                "; correct the gateway or the netmask");
  }
  return subnet;
}

std::optional<uint32_t> Subnet::next_hop(uint32_t ip) const {
  if (!is_other_host(ip)) return std::nullopt;
  return contains(ip) ? ip : gateway_;
}

bool Subnet::is_host(uint32_t ip) const {
  const uint32_t octet = ip >> 24;
  if (octet == 0 || octet == kLoopbackOctet || octet >= kFirstMulticastOctet) return false;
  // A subnet of two addresses sets none aside for broadcast (RFC 3021).
  const uint32_t host_bits = ~netmask_;
  return host_bits <= 1 || ip != (own_ip_ | host_bits);
}

}  // namespace ikada::dpdk
