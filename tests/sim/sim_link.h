#pragma once

#include "protocol/link/sealed_port.h"
#include "tests/sim/sim_network.h"

namespace ikada::sim {

constexpr ClusterId kClusterId{0x1ca0da};

link::Entropy seeded_entropy(uint64_t seed);

// For a host of the simulated cluster, whose keys are the same in every run.
link::LinkOptions link_options(Authority role, Address self, uint64_t seed);

// The production link over a simulated port at `options.self`.
struct SealedSimPort {
  SealedSimPort(SimNetwork& network, const Clock& clock, const link::LinkOptions& options,
                size_t mtu = kDefaultMtu)
      : wire(network, options.self, mtu), sealed(wire, clock, options) {}

  SimPort wire;
  link::SealedPort sealed;
};

}  // namespace ikada::sim
