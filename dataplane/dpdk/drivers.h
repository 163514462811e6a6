#pragma once

#include <string>

namespace ikada::dpdk {

// The drivers of the devices that DPDK has started in this process, such as "net_ice,net_memif".
std::string drivers_in_use();

}  // namespace ikada::dpdk
