#include "tests/sim/simulation.h"

#include <fmt/core.h>

#include "tests/sim/nemesis.h"
#include "tests/sim/txn_workload.h"
#include "tests/sim/workload.h"

namespace ikada::sim {
namespace {

constexpr Duration kFaultyTime = 5s;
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

// Does what an operator must once the faults are over: restarts what has stopped, drops a wiped
// member and records moved addresses. Returns whether the membership is then in order.
bool tidy_up(Cluster& cluster, Operator& admin) {
  const std::vector<Member> members = admin.members();
  std::vector<Member> target;
  for (Member member : members) {
    SimNode& node = cluster.node(member.id);
    node.start();
    member.address = node.address;
    if (node.running() && node.parts().log.incarnation() == member.incarnation)
      target.push_back(member);
  }
  if (target != members) admin.change_membership(target);
  return !members.empty() && target == members;
}

std::string describe(const SimNode& node) {
  if (!node.running())
    return fmt::format("node {} is down: {}", node.id().value, node.stop_reason());
  const protocol::ReplicaStatus status = node.replica().status();
  std::string line = fmt::format(
      "node {} is {} in term {} under leader {}; log {}..{}, commit {}, applied {}, checkpoint {}; "
      "members",
      status.node.value, name_of(status.condition), status.term.value, status.leader.value,
      status.log_start.value, status.last.value, status.commit.value, status.applied.value,
      status.checkpoint.value);
  for (const Member& member : status.membership.members) {
    line += fmt::format(" {}{}", member.id.value,
                        std::array{"L", "", "+", "-"}[static_cast<size_t>(member.seat)]);
  }
  return line;
}

Violation stuck(Cluster& cluster, std::string complaint) {
  for (const SimNode& node : cluster.nodes()) complaint += "\n  " + describe(node);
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
  if (!transactions.read_back(kRecoveryBound) || !workload.write_and_read_back(kRecoveryBound)) {
    throw stuck(cluster, "the clients made no progress without faults");
  }
}

Coverage coverage_of(Cluster& cluster, const Workload& workload, const TxnWorkload& transactions) {
  Coverage coverage{{"transactions committed", transactions.commits()},
                    {"transactions in conflict", transactions.conflicts()},
                    {"read snapshots lost", transactions.lost_snapshots()},
                    {"acknowledged writes", workload.acknowledged()},
                    {"unknown outcomes", workload.unknown()},
                    {"elections", cluster.safety.elections()},
                    {"commits under a joint quorum", cluster.safety.joint_commits()},
                    {"digests compared", cluster.safety.digests_compared()}};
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
  const dataplane::ReplicaOptions options = draw_options(random);
  const size_t founders = std::array<size_t, 10>{1, 2, 3, 3, 3, 3, 3, 4, 5, 5}[random.below(10)];
  Cluster cluster(random.next(), founders, options);
  cluster.timeline.listener = std::move(listener);
  for (SimNode& node : cluster.nodes()) {
    if (random.chance(0.1)) node.mtu = random.chance(0.5) ? kMinMtu : kMaxMtu;
  }
  cluster.start_all();

  const size_t clients = random.between(1, 5);
  Workload workload(cluster, clients, random.between(2ms, 20ms));
  const size_t txn_clients = random.between(1, 3);
  TxnWorkload transactions(cluster, txn_clients, random.between(10ms, 100ms));
  Operator admin(cluster);
  Nemesis nemesis(cluster, admin, options.timing.leader_leases);
  cluster.run_for(kFaultyTime);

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
