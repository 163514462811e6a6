#pragma once

#include "dataplane/profile.h"
#include "dataplane/replica/stopwatch.h"
#include "raft/raft.h"

namespace ikada::dataplane {

// Keeps a replica's metrics by watching its indexes move, once a turn. It reads no clock: each
// event takes the Profile's latest reading. The Worker owns it, so that it outlives a reopened
// replica.
class Meter {
 public:
  explicit Meter(Profile& worker_profile) : profile(worker_profile) {}
  Meter(const Meter&) = delete;
  Meter& operator=(const Meter&) = delete;

  void admitted_write(Index last) {
    ++admitted_;
    admitted_through_ = last;
  }

  void answered_read(Instant arrived, uint64_t operations) {
    totals.read_operations += operations;
    read_replied_.start(arrived, 1);
  }

  // In the order of a turn. The last follows each flush of the port.
  void replicated(const raft::Raft& raft, Index last, Index durable);
  void applied(Index applied);
  void replied();

  Profile& profile;
  ReplicaMetrics totals;

 private:
  std::array<Stopwatch*, 4> write_stopwatches() {
    return {&write_durable_, &write_committed_, &write_applied_, &write_replied_};
  }
  void follow_leadership(const raft::Raft& raft);

  Stopwatch write_durable_{totals.write_durable};
  Stopwatch write_committed_{totals.write_committed};
  Stopwatch write_applied_{totals.write_applied};
  Stopwatch write_replied_{totals.write_replied};
  Stopwatch append_durable_{totals.append_durable};
  Stopwatch read_replied_{totals.read_replied};

  uint64_t admitted_ = 0;  // in this turn
  Index admitted_through_;
  Index last_;
  Index applied_;
  Term term_;
  NodeId leader_;
  Term last_led_term_;
  bool campaigning_ = false;
};

}  // namespace ikada::dataplane
