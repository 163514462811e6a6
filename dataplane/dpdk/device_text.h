#pragma once

#include <sstream>
#include <string>

// The parts of a device as the settings give it, such as "net_tap0,iface=tap0".
namespace ikada::dpdk {

// The device without the arguments for its driver.
inline std::string name_of(const std::string& device) { return device.substr(0, device.find(',')); }

// What follows "name=" among those arguments, or nothing.
inline std::string argument(const std::string& device, const std::string& name) {
  std::istringstream arguments(device);
  for (std::string pair; std::getline(arguments, pair, ',');) {
    if (pair.starts_with(name + '=')) return pair.substr(name.size() + 1);
  }
  return "";
}

// Some drivers make their queues with the device, as many as this argument says. Empty for others.
inline std::string queues_argument(const std::string& device) {
  if (device.starts_with("net_af_packet")) return "qpairs";
  return device.starts_with("net_af_xdp") ? "queue_count" : "";
}

}  // namespace ikada::dpdk
