#pragma once

// What a worker and its replicas count. docs/monitoring.md says what each figure means.

#include <string_view>
#include <vector>

#include "base/histogram.h"
#include "protocol/status.h"

namespace ikada::dataplane {

// The parts of a worker's turn. Sealing counts towards the stage that fills the datagram.
enum class Stage : uint8_t {
  kReceive,    // takes a burst from the port and unseals it
  kHandle,     // decodes it, and appends to the log's open batch
  kReplicate,  // runs Raft, packs entries for the followers, and checksums the log's batches
  kSend,       // hands datagrams to the device
  kDisk,       // submits and reaps I/O, and checks the pages that were read
  kApply,
  kRead,
  kCheckpoint,  // also serves snapshots and digests
  kIdle,        // sleeps, or polls and finds nothing
};

constexpr auto kStageNames = std::to_array<std::string_view>(
    {"receive", "handle", "replicate", "send", "disk", "apply", "read", "checkpoint", "idle"});
static_assert(kStageNames.size() == static_cast<size_t>(Stage::kIdle) + 1);

using StageTimes = std::array<Duration, kStageNames.size()>;

struct WorkerMetrics {
  StageTimes stage_times{};
  TimeHistogram busy_turns;
};

// Every latency runs from the start of the turn that received the request.
struct ReplicaMetrics {
  TimeHistogram write_durable;  // in the leader's own log
  TimeHistogram write_committed;
  TimeHistogram write_applied;
  TimeHistogram write_replied;
  TimeHistogram append_durable;  // in a follower's log
  TimeHistogram read_replied;

  uint64_t read_operations = 0;
  uint64_t writes_shed = 0;
  uint64_t reads_shed = 0;
  uint64_t campaigns = 0;
  uint64_t leader_changes = 0;
};

// What a replica tells a peer whose status page is being watched.
struct Pulse {
  protocol::ReplicaStatus status;
  uint64_t clock_ns = 0;  // the sender's own, by which its totals become rates
  uint64_t write_operations = 0;
  uint64_t read_operations = 0;
  TimeHistogram write_latency;
  TimeHistogram read_latency;

  static auto fields(auto& self) {
    return std::tie(self.status, self.clock_ns, self.write_operations, self.read_operations,
                    self.write_latency, self.read_latency);
  }
};

struct HeardPulse {
  Pulse pulse;
  Address from;  // the node's base address
  Instant heard;
};

}  // namespace ikada::dataplane
