#pragma once

#include "dataplane/worker.h"

namespace ikada::dataplane {

// Tells the operator when a replica comes or goes, or its leader, followers, members or condition
// change.
class NodeLog {
 public:
  // After each turn.
  void observe(const Worker& worker);

 private:
  struct Seen {
    std::string prefix;  // names the shard, if there are several
    bool held = false;
    NodeId leader;
    Term term;
    Index membership;
    protocol::Condition condition = protocol::Condition::kHealthy;
    std::vector<NodeId> silent;

    void observe(const Tenant& tenant);
    void observe_followers(const raft::Leader* leading);
  };

  std::array<Seen, kMaxShards> shards_;
};

}  // namespace ikada::dataplane
