#include "dataplane/node_log.h"

#include <spdlog/spdlog.h>

namespace ikada::dataplane {
namespace {

using protocol::Condition;

void log_condition(const std::string& prefix, const protocol::ReplicaStatus& status) {
  switch (status.condition) {
    case Condition::kHealthy:
      return spdlog::info("{}healthy, with the log at entry {}", prefix, status.last.value);
    case Condition::kFounding:
      return spdlog::info("{}waiting until every node of the new cluster has started", prefix);
    case Condition::kJoining:
      return spdlog::info("{}waiting to be added to the cluster", prefix);
    case Condition::kRestoring:
      return spdlog::info("{}behind the leader's log; fetching a snapshot", prefix);
    case Condition::kRepairing:
      return spdlog::warn("{}{}; repairing from a peer", prefix, status.detail);
    case Condition::kDiskFull:
      return spdlog::warn("{}the disk is full: {}", prefix, status.detail);
    case Condition::kDiskStalled:
      return spdlog::warn("{}the disk has stalled: {}", prefix, status.detail);
    case Condition::kEntriesLost:
      return spdlog::warn("{}{}", prefix, status.detail);
    case Condition::kFailed:
      return spdlog::error("{}{}; move this replica to another node", prefix, status.detail);
  }
}

}  // namespace

void NodeLog::Seen::observe_followers(const raft::Leader* leading) {
  if (leading == nullptr) return silent.clear();
  for (const raft::Progress& follower : leading->followers()) {
    if (follower.silent() == (std::ranges::contains(silent, follower.id()))) continue;
    if (follower.silent()) {
      silent.push_back(follower.id());
      spdlog::warn("{}node {} does not answer", prefix, follower.id().value);
    } else {
      std::erase(silent, follower.id());
      spdlog::info("{}node {} answers again", prefix, follower.id().value);
    }
  }
}

void NodeLog::Seen::observe(const Tenant& tenant) {
  const Replica* replica = tenant.replica();
  const Condition now = replica != nullptr ? replica->condition() : Condition::kFailed;
  if (std::exchange(condition, now) != now) log_condition(prefix, tenant.status());
  if (replica == nullptr) return;
  const raft::Raft& raft = replica->parts().raft;
  if (raft.leader() != leader || (leader && raft.term() != term)) {
    leader = raft.leader();
    term = raft.term();
    if (leader) {
      spdlog::info("{}node {} leads term {}", prefix, leader.value, term.value);
    } else {
      spdlog::info("{}no leader", prefix);
    }
  }
  observe_followers(raft.leading());
  if (std::exchange(membership, raft.membership().index) != raft.membership().index) {
    spdlog::info("{}the members changed at entry {}, and number {}", prefix, membership.value,
                 raft.membership().members.size());
  }
}

void NodeLog::observe(const Worker& worker) {
  worker.visited().for_each([&](ShardId shard) {
    Seen& seen = shards_[shard.value];
    const Tenant* tenant = worker.tenants().find(shard);
    if (tenant == nullptr) {
      if (seen.held) spdlog::info("{}removed from this node, and its files deleted", seen.prefix);
      seen = {};
      return;
    }
    if (!std::exchange(seen.held, true) && worker.atlas().shards().size() > 1) {
      seen.prefix = fmt::format("shard {}: ", shard.value);
    }
    seen.observe(*tenant);
  });
}

}  // namespace ikada::dataplane
