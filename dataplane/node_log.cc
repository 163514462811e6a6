#include "dataplane/node_log.h"

#include <spdlog/spdlog.h>

namespace ikada::dataplane {
namespace {

using protocol::Condition;

void log_condition(const protocol::ReplicaStatus& status) {
  switch (status.condition) {
    case Condition::kHealthy:
      return spdlog::info("healthy, with the log at entry {}", status.last.value);
    case Condition::kFounding:
      return spdlog::info("waiting until every node of the new cluster has started");
    case Condition::kJoining:
      return spdlog::info("waiting to be added to the cluster");
    case Condition::kRestoring:
      return spdlog::info("behind the leader's log; fetching a snapshot");
    case Condition::kRepairing:
      return spdlog::warn("{}; repairing from a peer", status.detail);
    case Condition::kDiskFull:
      return spdlog::warn("the disk is full: {}", status.detail);
    case Condition::kDiskStalled:
      return spdlog::warn("the disk has stalled: {}", status.detail);
    case Condition::kEntriesLost:
      return spdlog::warn("{}", status.detail);
  }
}

}  // namespace

void NodeLog::observe(const Replica& replica) {
  const raft::Raft& raft = replica.parts().raft;
  if (raft.leader() != leader_ || (leader_ && raft.term() != term_)) {
    leader_ = raft.leader();
    term_ = raft.term();
    if (leader_) {
      spdlog::info("node {} leads term {}", leader_.value, term_.value);
    } else {
      spdlog::info("no leader");
    }
  }
  if (std::exchange(membership_, raft.membership().index) != raft.membership().index) {
    spdlog::info("{} members as of entry {}", raft.membership().members.size(), membership_.value);
  }
  if (std::exchange(condition_, replica.condition()) != replica.condition()) {
    log_condition(replica.status());
  }
}

}  // namespace ikada::dataplane
