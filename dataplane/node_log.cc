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

void NodeLog::observe_followers(const raft::Leader* leader) {
  if (leader == nullptr) return silent_.clear();
  for (const raft::Progress& follower : leader->followers()) {
    if (follower.silent() == (std::ranges::count(silent_, follower.id()) > 0)) continue;
    if (follower.silent()) {
      silent_.push_back(follower.id());
      spdlog::warn("node {} does not answer", follower.id().value);
    } else {
      std::erase(silent_, follower.id());
      spdlog::info("node {} answers again", follower.id().value);
    }
  }
}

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
  observe_followers(raft.leading());
  if (std::exchange(membership_, raft.membership().index) != raft.membership().index) {
    spdlog::info("members as of entry {}: {}", membership_.value, raft.membership().members.size());
  }
  if (std::exchange(condition_, replica.condition()) != replica.condition()) {
    log_condition(replica.status());
  }
}

}  // namespace ikada::dataplane
