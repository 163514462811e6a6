#include "tests/sim/simulation.h"

#include <fmt/core.h>

#include "tests/sim/nemesis.h"
#include "tests/sim/txn_workload.h"
#include "tests/sim/workload.h"

namespace ikada::sim {
namespace {

constexpr Duration kFaultyTime = 5s;
constexpr Duration kFaultyTimeWithShards = 3s;
constexpr Duration kRecoveryBound = 10s;

dataplane::ReplicaOptions draw_options(Random& random) {
  dataplane::ReplicaOptions options = small_options();
  options.timing.leader_leases = random.chance(0.2);
  // A narrow range makes rival candidates common.
  if (random.chance(0.3)) options.timing.election_max = 170ms;
  options.log.segment_bytes = 16 * kKiB << random.below(3);
  options.log.max_writes_in_flight = random.between(1, 4);
  options.store.pool_bytes = 256 * kKiB << random.below(4);
  options.machine.sessions.count = random.chance(0.15) ? 3 : kMaxSessions;
  options.machine.sessions.reply_bytes = random.chance(0.15) ? 200 : kMiB;
  options.machine.snapshots.bytes = 4 * kKiB << random.below(8);
  options.machine.keys_per_slice = 1 << random.below(8);
  options.tick_interval = 500ms;
  options.log_bytes = 64 * kKiB << random.below(7);
  options.window_bytes = kKiB << random.below(8);
  options.snapshot_chunk_bytes = 2 * kKiB << random.below(7);
  return options;
}

// Returns the number of founders.
size_t draw_layout(Random& random, dataplane::WorkerOptions& options) {
  const size_t founders = std::array<size_t, 6>{1, 3, 3, 3, 4, 5}[random.below(6)];
  options.replicas = std::min<size_t>(founders, std::array{1, 2, 3, 3, 3, 3}[random.below(6)]);
  options.count = static_cast<uint16_t>(random.between(1, 3));
  options.balance_interval = random.between(50ms, 1s);
  options.choice_holds_for = 1s;
  dataplane::ReplicaOptions& replica = options.replica;
  replica.shards = std::array<uint16_t, 8>{2, 2, 2, 3, 3, 4, 5, 8}[random.below(8)];
  replica.store.pool_bytes *= 2;
  replica.settle_interval = random.between(10ms, 300ms);
  replica.log.min_lap_bytes = 3 * replica.log.max_batch_bytes << random.below(3);
  replica.log.max_unwritten_bytes = 16 * kKiB << random.below(5);
  return founders;
}

// Does what an operator must once the faults are over: restarts what has stopped, drops a wiped
// member and records moved addresses. Returns whether the membership is then in order.
bool tidy_up(Cluster& cluster, Operator& admin, ShardId shard) {
  const std::vector<Member> members = admin.members(shard);
  std::vector<Member> target;
  for (Member member : members) {
    SimNode& node = cluster.node(member.id);
    node.start();
    member.address = node.address;
    if (node.holds(shard) && node.parts(shard).log.incarnation() == member.incarnation)
      target.push_back(member);
  }
  if (target != members) admin.change_membership(target, shard);
  return !members.empty() && target == members;
}

bool tidy_up(Cluster& cluster, Operator& admin) {
  // A wiped node that has stopped may be a founder for which some shard still waits.
  if (cluster.sharded()) cluster.start_all();
  bool in_order = true;
  for (const ShardId shard : cluster.shards()) in_order &= tidy_up(cluster, admin, shard);
  return in_order;
}

// Whether every lock and ruling has ended, and every removed replica that knows a peer is deleted.
bool nothing_is_left_over(Cluster& cluster) {
  return std::ranges::all_of(cluster.shards(), [&](ShardId shard) {
    const Membership& membership = cluster.safety(shard).membership();
    return std::ranges::all_of(cluster.nodes(), [&](const SimNode& node) {
      if (!node.holds(shard) || node.parts(shard).peers.members().empty()) return true;
      if (membership.shuts_out(Operator::as_member(node, Seat::kLearner, shard))) return false;
      // It was being added by an entry that was lost, and a later change may yet add it.
      if (membership.find(node.id()) == nullptr) return true;
      const storage::StateMachine& machine = node.parts(shard).machine;
      return machine.locks().empty() && machine.rulings().records().empty();
    });
  });
}

std::string describe(const SimNode& node, ShardId shard) {
  const protocol::ReplicaStatus status = node.replica(shard).status();
  std::string line = fmt::format(
      "{} is {} in term {} under leader {}; log {}..{}, commit {}, applied {}, checkpoint {}; "
      "{}members",
      node.name(shard), name_of(status.condition), status.term.value, status.leader.value,
      status.log_start.value, status.last.value, status.commit.value, status.applied.value,
      status.checkpoint.value, node.parts(shard).machine.locks().empty() ? "" : "locks; ");
  for (const Member& member : status.membership.members) {
    line += fmt::format(" {}{}", member.id.value,
                        std::array{"L", "", "+", "-"}[static_cast<size_t>(member.seat)]);
  }
  return line;
}

Violation stuck(Cluster& cluster, std::string complaint) {
  for (const SimNode& node : cluster.nodes()) {
    if (!node.running())
      complaint += fmt::format("\n  node {} is down: {}", node.id().value, node.stop_reason());
    for (const ShardId shard : cluster.shards()) {
      if (node.holds(shard)) complaint += "\n  " + describe(node, shard);
    }
  }
  return Violation(complaint);
}

void demand_recovery(Cluster& cluster, Operator& admin, Workload& workload,
                     TxnWorkload& transactions) {
  const Instant end = cluster.timeline.now() + kRecoveryBound;
  while (!tidy_up(cluster, admin) || !admin.verify_all()) {
    if (cluster.timeline.now() > end)
      throw stuck(cluster, "the replicas did not converge without faults");
    cluster.run_for(100ms);
  }
  const auto is_settled = [&] { return nothing_is_left_over(cluster); };
  if (cluster.sharded() && !cluster.run_until(is_settled, kRecoveryBound)) {
    throw stuck(cluster, "a lock, a ruling or a removed replica stays");
  }
  if (!transactions.read_back(kRecoveryBound))
    throw stuck(cluster, "the transactions made no progress without faults");
  if (!workload.write_and_read_back(kRecoveryBound)) {
    throw stuck(cluster, "the clients made no progress without faults");
  }
}

Coverage coverage_of(Cluster& cluster, const Workload& workload, const TxnWorkload& transactions) {
  Coverage coverage{{"transactions committed", transactions.commits()},
                    {"transactions in conflict", transactions.conflicts()},
                    {"read snapshots lost", transactions.lost_snapshots()},
                    {"acknowledged writes", workload.acknowledged()},
                    {"unknown outcomes", workload.unknown()},
                    {"transactions committed across shards", transactions.commits_across()},
                    {"reads across shards", transactions.reads_across()},
                    {"clients that died while committing", transactions.deaths()}};
  for (const ShardId shard : cluster.shards()) {
    const Safety& safety = cluster.safety(shard);
    coverage["elections"] += safety.elections();
    coverage["commits under a joint quorum"] += safety.joint_commits();
    coverage["digests compared"] += safety.digests_compared();
    coverage["replicas deleted"] += safety.deletions();
  }
  for (const SimNode& node : cluster.nodes()) {
    const protocol::Counters counters = node.counters();
    coverage["truncations"] += counters.truncations;
    coverage["checkpoints"] += counters.checkpoints;
    coverage["snapshots installed"] += counters.snapshots_installed;
    coverage["repairs"] += counters.repairs;
  }
  return coverage;
}

}  // namespace

Coverage simulate(uint64_t seed, Listener listener) {
  Random random(seed);
  dataplane::WorkerOptions options{.replica = draw_options(random)};
  const size_t founders =
      is_sharded(seed) ? draw_layout(random, options)
                       : std::array<size_t, 10>{1, 2, 3, 3, 3, 3, 3, 4, 5, 5}[random.below(10)];
  Cluster cluster(random.next(), founders, options);
  cluster.timeline.listener = std::move(listener);
  for (SimNode& node : cluster.nodes()) {
    if (random.chance(0.1)) node.mtu = random.chance(0.5) ? kMinMtu : kMaxMtu;
  }
  cluster.start_all();

  const size_t clients = random.between(1, cluster.sharded() ? 2 : 5);
  Workload workload(cluster, clients, random.between(2ms, 20ms) * (cluster.sharded() ? 3 : 1));
  const size_t txn_clients = random.between(1, 3);
  TxnWorkload transactions(cluster, txn_clients, random.between(10ms, 100ms));
  Operator admin(cluster);
  Nemesis nemesis(cluster, admin, options.replica.timing.leader_leases);
  cluster.run_for(cluster.sharded() ? kFaultyTimeWithShards : kFaultyTime);

  nemesis.stop();
  workload.stop();
  transactions.stop();
  demand_recovery(cluster, admin, workload, transactions);
  nemesis.check_stops();
  workload.check();
  transactions.check();
  return coverage_of(cluster, workload, transactions);
}

}  // namespace ikada::sim
