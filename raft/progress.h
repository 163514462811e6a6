#pragma once

#include "base/ring_queue.h"
#include "base/send_window.h"
#include "raft/state.h"

namespace ikada::raft {

// A leader's view of one follower, and the stream of entries to it. It first probes for the point
// where the logs agree, and then pipelines from there under a window of bytes.
class Progress {
 public:
  Progress(State& state, NodeId id);

  NodeId id() const { return id_; }
  Index match() const { return match_; }
  Index received() const { return received_; }
  uint64_t acked_round() const { return acked_round_; }
  bool disk_full() const { return disk_full_; }

  // Whether it has answered within an election timeout.
  bool live() const { return ever_heard_ && !silent(); }

  // Whether it has had that long to answer, and has not.
  bool silent() const { return state_->now - heard_at_ >= state_->options.timing.election_max; }

  // Whether it answers heartbeats while the entries sent to it keep failing to arrive.
  bool starved() const { return live() && fruitless_repairs_ >= 10; }

  void handle(const AppendAck& ack);
  void handle(const AppendReject& reject);

  // Sends what the window allows, through `last`. With `heartbeat` it sends something even so.
  void send(Index last, bool heartbeat);

 private:
  struct Flight {
    Index last;
    size_t bytes;
  };

  // Whether a reply was written after the last news of progress, and so is true even if it is
  // worse.
  bool heard(uint64_t round);
  void rewind_to(Index previous);
  void plan_repair(const AppendAck& ack);
  EntryRun send_entries(Index first, Index last);
  void send_snapshot();

  State* state_;
  NodeId id_;
  bool probing_ = true;
  bool probe_due_ = true;
  Index next_;
  Index received_;
  Index match_;  // durable on the follower
  uint64_t advanced_in_round_ = 0;

  SendWindow window_;
  RingQueue<Flight> flights_;
  size_t bytes_in_flight_ = 0;

  Index repair_next_{1};
  Index repair_last_;
  uint64_t repaired_in_round_ = 0;
  uint64_t fruitless_repairs_ = 0;

  uint64_t acked_round_ = 0;
  Instant heard_at_;
  bool ever_heard_ = false;
  bool disk_full_ = false;
};

}  // namespace ikada::raft
