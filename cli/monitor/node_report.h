#pragma once

#include "dataplane/report.h"

namespace ikada::monitor {

// The reports of all of a node's workers.
struct NodeReport {
  Instant taken = kNever;                      // of the oldest
  std::vector<dataplane::Report> workers;      // without their shards
  std::vector<dataplane::ShardReport> shards;  // in order
  std::vector<dataplane::ShardView> views;     // of every shard, in order
};

}  // namespace ikada::monitor
