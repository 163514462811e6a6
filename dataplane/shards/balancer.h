#pragma once

#include "dataplane/shards/spreading.h"
#include "dataplane/shards/tenants.h"

namespace ikada::dataplane {

// Has a worker's leaders hand over to nodes that lead fewer shards. A handover holds up writes, so
// it waits until the leader is settled and the successor has been up and in step for a while, and
// it waits twice as long after each attempt.
class Balancer {
 public:
  Balancer(const WorkerOptions& options, const Atlas& atlas, Tenants& tenants, Agenda& agenda)
      : options_(options),
        atlas_(atlas),
        tenants_(tenants),
        agenda_(agenda),
        shards_(options.shards()) {}

  // It needs no turns of its own: those of the gossip are enough.
  void advance(Instant now) {
    if (now >= next_round_ && options_.shards() > 1) balance(now);
  }

 private:
  struct Watch {
    Term term;
    Term chosen_term;
    Instant settled_at;
    Instant chosen_until;
    Index commit;  // a round ago, if this worker leads
    Instant tried_at;
    Duration patience{};
  };

  void balance(Instant now);
  void watch(ShardId shard, Instant now);
  Leadership leadership_of(ShardId shard, Instant now) const;
  void hand_over(Replica& replica, NodeId successor, Instant now);

  const WorkerOptions& options_;
  const Atlas& atlas_;
  Tenants& tenants_;
  Agenda& agenda_;
  std::vector<Watch> shards_;
  Instant next_round_;
};

}  // namespace ikada::dataplane
