#pragma once

#include "dataplane/replica/options.h"
#include "protocol/cluster_map.h"

namespace ikada::dataplane {

struct WorkerOptions {
  // What all its replicas have in common. Its shard is unset, its founders are all the nodes that
  // `init` named, and its pool is one for them all.
  ReplicaOptions replica;
  size_t replicas = 0;  // of each shard at `init`; 0 for one on every founder

  Address base;  // the node's
  uint16_t index = 0;
  uint16_t count = 1;

  // How often leaders are spread, and how long one that an operator chose is left alone.
  Duration balance_interval = 1s;
  Duration choice_holds_for = 10min;

  NodeId node() const { return replica.id.node; }
  size_t shards() const { return replica.shards; }
  Address address() const { return protocol::worker_address(base, index); }
  bool owns(ShardId shard) const { return protocol::worker_of(shard, count) == index; }
};

}  // namespace ikada::dataplane
