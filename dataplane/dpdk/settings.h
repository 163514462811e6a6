#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace ikada::dpdk {

// The [dpdk] table of node.toml.
struct Settings {
  static constexpr size_t kMaxDevices = 16;

  // Each a PCI address such as "0000:3b:00.0", or a virtual device such as "net_tap0,iface=tap0".
  std::vector<std::string> devices;
  uint32_t netmask = 0xffffff00;
  std::optional<uint32_t> gateway;
  bool huge_pages = true;
};

}  // namespace ikada::dpdk
