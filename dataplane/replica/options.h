#pragma once

#include <vector>

#include "base/timing.h"
#include "protocol/status.h"
#include "storage/state_machine.h"
#include "wal/log.h"

namespace ikada::dataplane {

// The simulator shrinks these, so that rare paths become common.
struct ReplicaOptions {
  ReplicaId id;
  std::vector<Member> founders;
  Timing timing;
  uint16_t shards = 1;  // in the cluster

  wal::Options log;
  storage::StoreOptions store;
  storage::MachineOptions machine;

  size_t log_bytes = 0;                   // see NodeSettings
  size_t max_unapplied_bytes = 4 * kMiB;  // a leader with more takes no requests
  size_t window_bytes = 2 * kMiB;
  size_t snapshot_chunk_bytes = 256 * kKiB;

  size_t max_waiting_writes = 32'768;
  size_t max_waiting_reads = 4096;

  Duration tick_interval = 1min;

  // A lock that outlasts one whole interval, and its own patience, is settled by the cluster.
  Duration settle_interval = 500ms;

  // How long a disk may make no progress before its replica stops leading.
  Duration disk_patience = 2s;

  // How long a damaged replica waits to hear from a healthy peer before it stops.
  Duration repair_patience = 10s;

  protocol::Setup setup;  // only passed on, in its status
};

struct ReplicaFiles {
  DiskFile log;
  DiskFile pages;
};

}  // namespace ikada::dataplane
