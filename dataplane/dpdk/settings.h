#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace ikada::dpdk {

// The [dpdk] table of node.toml.
struct Settings {
  // A PCI address such as "0000:3b:00.0", or a virtual device such as "net_af_packet0,iface=eth1".
  std::string device;
  uint32_t netmask = 0xffffff00;
  std::optional<uint32_t> gateway;
  bool huge_pages = true;
};

}  // namespace ikada::dpdk
