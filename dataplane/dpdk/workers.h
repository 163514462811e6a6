#pragma once

#include <optional>
#include <vector>

#include "base/address.h"

namespace ikada::dpdk {

// The threads that share a host's devices. Worker w has queue pair w and UDP port base + w.
struct Workers {
  Address base;
  size_t count = 1;
  std::vector<unsigned> cores;  // one for each, or none if they are not pinned

  Address address_of(size_t worker) const {
    return {base.ip, static_cast<uint16_t>(base.port + worker)};
  }

  std::optional<unsigned> core_of(size_t worker) const {
    return cores.empty() ? std::nullopt : std::optional(cores.at(worker));
  }
};

}  // namespace ikada::dpdk
