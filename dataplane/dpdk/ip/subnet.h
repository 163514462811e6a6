#pragma once

#include <cstdint>
#include <optional>

#include "base/error.h"

namespace ikada::dpdk {

// A host's place in the network, which is all the routing that it needs.
class Subnet {
 public:
  [[nodiscard]] static Expected<Subnet> make(uint32_t own_ip, uint32_t netmask,
                                             std::optional<uint32_t> gateway);

  uint32_t own_ip() const { return own_ip_; }

  // Whether `ip` can name exactly one host, other than this one.
  bool is_other_host(uint32_t ip) const { return ip != own_ip_ && is_host(ip); }

  // The neighbour that takes packets for `ip`, if there is one.
  std::optional<uint32_t> next_hop(uint32_t ip) const;

 private:
  Subnet(uint32_t own_ip, uint32_t netmask, std::optional<uint32_t> gateway)
      : own_ip_(own_ip), netmask_(netmask), gateway_(gateway) {}

  bool contains(uint32_t ip) const { return ((ip ^ own_ip_) & netmask_) == 0; }
  bool is_host(uint32_t ip) const;

  uint32_t own_ip_;
  uint32_t netmask_;
  std::optional<uint32_t> gateway_;
};

}  // namespace ikada::dpdk
