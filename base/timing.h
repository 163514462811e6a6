#pragma once

#include "base/time.h"

namespace ikada {

// Raft's timers. They are the same on every node of a cluster.
struct Timing {
  Duration heartbeat = 30ms;
  Duration election_min = 150ms;
  Duration election_max = 300ms;

  // Lets a leader serve reads without asking a majority, trusting that no clock runs a tenth
  // faster than another and that none stands still.
  bool leader_leases = false;
};

}  // namespace ikada
