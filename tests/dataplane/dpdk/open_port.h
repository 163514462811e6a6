#pragma once

#include "dataplane/dpdk/interface.h"
#include "dataplane/dpdk/ip/ip_port.h"
#include "dataplane/dpdk/rings/exchange.h"

namespace ikada::dpdk {

constexpr Duration kGiveUpAfter = 60s;

// The port of a host that has one worker.
inline Expected<std::unique_ptr<Port>> open_port(const Settings& settings, Address local,
                                                 size_t mtu, std::optional<unsigned> core,
                                                 const Clock& clock) {
  Workers workers{local};
  if (core) workers.cores = {*core};
  const auto interface = Interface::open(settings, workers, mtu);
  if (!interface) return fail(interface);
  return std::make_unique<IpPort>(interface->stack(0, clock), Exchange(workers).take_line(0));
}

}  // namespace ikada::dpdk
