#pragma once

#include "dataplane/metrics.h"

namespace ikada::dataplane {

struct ShardReport {
  ShardId shard;
  Pulse own;
  ReplicaMetrics metrics;

  // These start over when damage makes the replica reopen.
  SizeHistogram log_batch_bytes;
  SizeHistogram log_batch_entries;
  uint64_t cache_hits = 0;
  uint64_t pages_read = 0;
  uint64_t pages_written = 0;

  uint64_t log_kept_bytes = 0;
  uint64_t pages_used_bytes = 0;
  uint64_t dirty_bytes = 0;
};

// What a worker has heard of a shard that is its to own, whether or not it holds a replica.
struct ShardView {
  ShardId shard;
  Membership membership;  // committed, and perhaps old
  std::vector<HeardPulse> peers;
};

// A copy of all that a worker knows of itself, taken between two turns. It holds no key or value.
struct Report {
  Instant taken;
  WorkerMetrics worker;
  uint64_t datagrams_received = 0;
  uint64_t datagrams_sent = 0;
  uint64_t bytes_received = 0;
  uint64_t bytes_sent = 0;
  uint64_t datagrams_dropped = 0;
  Duration cpu_time{};
  protocol::Setup setup;
  std::vector<ShardReport> shards;
  std::vector<ShardView> views;
};

}  // namespace ikada::dataplane
