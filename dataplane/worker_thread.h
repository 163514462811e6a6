#pragma once

#include "dataplane/crew.h"
#include "dataplane/node_network.h"

namespace ikada::dataplane {

// What a node gives one of its workers.
struct Berth {
  const NodeSettings& settings;
  size_t index;
  NodeNetwork& network;
  Crew& crew;
  link::KeyMailbox& new_keys;
  ReportBox& reports;
};

// The whole life of a worker's thread. It pins itself before it allocates, so that its memory is on
// its own NUMA node. What goes wrong is left with the crew.
void run_worker(const Berth& berth);

}  // namespace ikada::dataplane
