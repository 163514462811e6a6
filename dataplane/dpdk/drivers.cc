#include "dataplane/dpdk/drivers.h"

#include <fmt/format.h>
#include <rte_ethdev.h>

#include <set>

namespace ikada::dpdk {

std::string drivers_in_use() {
  std::set<std::string> names;
  for (uint16_t port = rte_eth_find_next(0); port < RTE_MAX_ETHPORTS;
       port = rte_eth_find_next(port + 1)) {
    rte_eth_dev_info info{};
    if (rte_eth_dev_info_get(port, &info) == 0) names.insert(info.driver_name);
  }
  return fmt::format("{}", fmt::join(names, ","));
}

}  // namespace ikada::dpdk
