#pragma once

#include <cstdint>

#include "base/time.h"

namespace ikada::sim {

constexpr uint64_t kElectionTrials = 200;

struct Elections {
  uint64_t elected = 0;         // trials in which a leader arose within 5 s of the start
  double mean_candidacies = 0;  // how often a server voted for itself, in those trials
  Duration median_failover{};   // from that leader's death until the next has committed
  Duration worst_failover{};
};

// Starts five servers at one instant, on a network and disks whose delays never vary, so that
// nothing but their election timeouts can tell them apart.
Elections hold_elections(Duration election_min, Duration election_max);

}  // namespace ikada::sim
