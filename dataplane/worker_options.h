#pragma once

// How a node's memory and disk space are divided among its workers and shards.

#include "dataplane/node.h"
#include "dataplane/shards/options.h"

namespace ikada::dataplane {

// Whether the counts of shards, replicas and workers make sense, and fit the node's memory and
// ports.
[[nodiscard]] Expected<> check_shards(const NodeSettings& settings);

// For worker `index` of `count`, with its share of the memory. The settings must pass that check.
WorkerOptions worker_options(const NodeSettings& settings, size_t index, size_t count);

// The share of memory that clients' links may take, over all workers.
size_t link_table_bytes(size_t memory_bytes);

}  // namespace ikada::dataplane
