// How a Replica describes itself.

#include "dataplane/replica/replica.h"

namespace ikada::dataplane {

using namespace protocol;

Role Replica::role() const {
  if (parts_.raft.leading() != nullptr) return Role::kLeader;
  return parts_.raft.campaigning() ? Role::kCandidate : Role::kFollower;
}

NodeId Replica::starved_follower() const {
  const raft::Leader* leader = parts_.raft.leading();
  if (leader == nullptr) return {};
  const auto starved = std::ranges::find_if(leader->followers(), &raft::Progress::starved);
  return starved == leader->followers().end() ? NodeId{} : starved->id();
}

Condition Replica::condition() const {
  if (parts_.damaged()) return Condition::kRepairing;
  if (parts_.restoring()) return Condition::kRestoring;
  if (stalled()) return Condition::kDiskStalled;
  if (parts_.disk_full()) return Condition::kDiskFull;
  if (starved_follower()) return Condition::kEntriesLost;
  if (!parts_.blank()) return Condition::kHealthy;
  return parts_.peers.founders().empty() ? Condition::kJoining : Condition::kFounding;
}

std::string Replica::describe_condition() const {
  const std::string& full_file = parts_.log.disk_full() ? parts_.log.name() : parts_.store.name();
  std::string no_room = parts_.disk_full() ? "no room to grow " + full_file : "";
  switch (condition()) {
    case Condition::kFounding: {
      std::string missing;
      for (const NodeId node : census_.missing_founders())
        missing += " " + std::to_string(node.value);
      return missing.empty()
                 ? "waiting for a leader"
                 : "a new cluster needs all its nodes once; no word from node" + missing;
    }
    case Condition::kRepairing:
      return parts_.damage() + (no_room.empty() ? "" : "; " + no_room);
    case Condition::kRestoring:
    case Condition::kDiskFull:
      return no_room;
    case Condition::kDiskStalled:
      if (!no_room.empty()) return no_room;
      return "no progress on " +
             (log_watchdog_.stalled() ? parts_.log.name() : parts_.store.name());
    case Condition::kEntriesLost:
      return "node " + std::to_string(starved_follower().value) +
             " answers heartbeats but takes no entries; unless its disk is at fault, the network " +
             "drops large datagrams and the mtu setting must be lowered";
    default:
      return "";
  }
}

ReplicaStatus Replica::status() const {
  const storage::Root* root = parts_.store.readable_root();
  ReplicaStatus status{
      .node = parts_.options.id.node,
      .incarnation = parts_.log.incarnation(),
      .role = role(),
      .condition = condition(),
      .detail = describe_condition(),
      .term = parts_.raft.term(),
      .leader = parts_.raft.leader(),
      .log_start = parts_.log.outline().start().index,
      .last = parts_.log.outline().last().index,
      .commit = parts_.raft.commit(),
      .applied = parts_.machine.applied(),
      .checkpoint = parts_.store.checkpoint().index,
      .keys = root != nullptr
                  ? root->keys - std::min(root->keys, parts_.machine.ledger().system_keys)
                  : 0,
      .membership = parts_.log.outline().membership(),
      .digest = digester_.latest(),
      .counters = parts_.counters,
      .setup = parts_.options.setup,
  };
  status.membership.members = parts_.peers.members();
  status.counters.dropped_packets = parts_.peers.transport().dropped();
  if (const raft::Leader* leader = parts_.raft.leading()) {
    for (const raft::Progress& follower : leader->followers()) {
      status.followers.push_back({follower.id(), follower.match(), follower.live()});
    }
  }
  return status;
}

Pulse Replica::pulse(Instant now) const {
  const ReplicaMetrics& metrics = parts_.meter.totals;
  return {.status = status(),
          .clock_ns = static_cast<uint64_t>(now.time_since_epoch().count()),
          .write_operations = parts_.machine.operations(),
          .read_operations = metrics.read_operations,
          .write_latency = metrics.write_replied,
          .read_latency = metrics.read_replied};
}

void Replica::report(ShardReport& report, Instant now) const {
  report.shard = parts_.options.id.shard;
  report.own = pulse(now);
  report.metrics = parts_.meter.totals;
  report.log_batch_bytes = parts_.log.batch_sizes().bytes;
  report.log_batch_entries = parts_.log.batch_sizes().entries;
  report.cache_hits = parts_.store.pool_counts().hits;
  report.pages_read = parts_.store.pool_counts().pages_read;
  report.pages_written = parts_.store.pool_counts().pages_written;
  report.log_kept_bytes = parts_.log.bytes_after(parts_.log.outline().start().index);
  report.pages_used_bytes = parts_.store.used_pages() * storage::kPageBytes;
  report.dirty_bytes = parts_.store.dirty_bytes();
}

}  // namespace ikada::dataplane
