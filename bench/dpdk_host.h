#pragma once

#include <filesystem>
#include <optional>

#include "base/io/clock.h"
#include "bench/network.h"
#include "dataplane/dpdk/ip/ip_stack.h"

namespace ikada::bench {

// The generator's place on a network that it reaches through DPDK. One thread makes and uses it.
class DpdkHost {
 public:
  // `file` holds an `address` and a [dpdk] table, as node.toml does. With a `core`, the thread is
  // pinned there and spins. Throws if the file or a device cannot be used.
  DpdkHost(const std::filesystem::path& file, size_t mtu, std::optional<unsigned> core);

  // The networks that it makes all have the same ports, so only one may be in use at a time.
  NetworkMaker networks();

 private:
  SteadyClock clock_;
  bool spins_;
  dpdk::PortRange ports_{};
  std::optional<dpdk::IpStack> stack_;
};

}  // namespace ikada::bench
