#pragma once

#include <ikada/client.h>

#include <memory>
#include <vector>

#include "base/io/clock.h"
#include "base/io/udp_port.h"

namespace ikada::client {

// The real world for a client: its settings checked, a UDP socket and the clock.
struct Socket {
  // Throws SettingsError.
  explicit Socket(const ClientSettings& settings);

  // Sleeps until a datagram arrives or `until` has come.
  void wait(Instant until) const;

  std::vector<Address> nodes;
  std::unique_ptr<UdpPort> port;
  SteadyClock clock;
};

}  // namespace ikada::client
