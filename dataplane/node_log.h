#pragma once

#include "dataplane/replica/replica.h"

namespace ikada::dataplane {

// Logs a line whenever a replica's leader, membership or condition changes, and when a leader loses
// or regains a follower.
class NodeLog {
 public:
  void observe(const Replica& replica);

 private:
  void observe_followers(const raft::Leader* leader);

  std::vector<NodeId> silent_;
  Term term_;
  NodeId leader_;
  Index membership_;
  protocol::Condition condition_ = protocol::Condition::kHealthy;
};

}  // namespace ikada::dataplane
