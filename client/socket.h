#pragma once

#include <ikada/client.h>

#include <memory>
#include <vector>

#include "base/io/clock.h"
#include "base/io/udp_port.h"
#include "protocol/link/sealed_port.h"

namespace ikada::client {

// What a client needs of its settings, all of which these two check. They throw SettingsError.
std::vector<Address> checked_nodes(const ClientSettings& settings);
link::LinkOptions link_options(const ClientSettings& settings, const Clock& clock);

// The real world for a client: its settings checked, a sealed UDP socket and the clock.
struct Socket {
  // Throws SettingsError. Without a `given` port it opens a UDP socket.
  explicit Socket(const ClientSettings& settings, std::unique_ptr<Port> given = nullptr);
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;

  // Sleeps until a datagram arrives or `until` has come.
  void wait(Instant until) const;

  std::vector<Address> nodes;
  Authority role = Authority::kNone;
  std::string mismatch;  // set once a node has answered that it shares no wire version
  SteadyClock clock;
  std::unique_ptr<Port> wire;
  std::unique_ptr<link::SealedPort> port;
};

}  // namespace ikada::client
