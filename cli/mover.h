#pragma once

#include "cli/cluster.h"

namespace ikada::cli {

// Moves replicas while the cluster serves, one at a time, and tells how far it has got. A new
// replica is a learner until it has caught up, so no shard is ever weaker than it was. Each step
// first looks at what is done already, so the command may be stopped anywhere and run again.
class Mover {
 public:
  // `survey` says where the nodes are. `deadline` bounds the copying.
  Mover(Cluster& cluster, const ClusterSurvey& survey, Instant deadline);

  // For a node that `survey` may not have.
  void introduce(const Member& node) { addresses_[node.id] = node.address; }

  // These throw a Failure.
  void carry_out(const std::vector<Move>& moves);
  void copy_to_learner(ShardId shard, NodeId node);

 private:
  void carry_out(const Move& move);
  void await_catch_up(ShardId shard, NodeId node);

  Cluster& cluster_;
  Instant deadline_;
  bool sharded_;
  std::map<NodeId, Address> addresses_;
};

// Such as "from node 1 to node 4".
std::string describe(const Move& move);

// For a command that waits on a node, and picks up where it was when it is run again.
[[noreturn]] void give_up_on(NodeId node, std::string_view step);

}  // namespace ikada::cli
