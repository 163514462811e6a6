#pragma once

#include "dataplane/replica/options.h"
#include "protocol/cluster_map.h"

namespace ikada::dataplane {

struct WorkerOptions {
  // What all its replicas have in common. Its shard is unset, and its founders are all the nodes
  // that `init` named.
  ReplicaOptions replica;
  size_t replicas = 0;  // of each shard at `init`; 0 for one on every founder

  Address base;  // the node's
  uint16_t index = 0;
  uint16_t count = 1;

  NodeId node() const { return replica.id.node; }
  size_t shards() const { return replica.shards; }
  Address address() const { return protocol::worker_address(base, index); }
  bool owns(ShardId shard) const { return protocol::worker_of(shard, count) == index; }
};

}  // namespace ikada::dataplane
