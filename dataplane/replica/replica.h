#pragma once

#include "dataplane/replica/compactor.h"
#include "dataplane/replica/digester.h"
#include "dataplane/replica/intake.h"
#include "dataplane/replica/reads.h"
#include "dataplane/replica/restorer.h"
#include "dataplane/replica/settler.h"
#include "dataplane/replica/snapshot_source.h"
#include "dataplane/replica/watchdog.h"
#include "dataplane/report.h"

namespace ikada::dataplane {

// One node's copy of one shard. It routes each message to the part that handles it, and gives each
// part its turn. Damage to its pages it repairs by itself; damage to its log is thrown, and is
// repaired by closing the replica and opening it again.
class Replica {
 public:
  static void create(const ReplicaOptions& options, ReplicaFiles files, Random& random,
                     Index since);

  Replica(const ReplicaOptions& options, ReplicaFiles files, Courier& courier, const Clock& clock,
          Random& random, protocol::Counters& counters, Meter& meter);

  // Returns false if the message is malformed, or not one that a replica takes.
  bool handle(Address from, const protocol::Message& message, Instant now);

  // The first half of a turn: runs Raft, and starts the log's writes.
  void replicate(Instant now);

  // The second half: applies, answers and tidies. Returns whether there is more to do at once.
  bool serve(Instant now);

  Instant deadline() const;

  // Hands over any leadership, and seeks it no more.
  void retire() { retiring_ = true; }

  // Only while it leads.
  [[nodiscard]] Expected<> hand_over_to(NodeId successor) {
    return parts_.raft.leading()->transfer_to(successor);
  }

  // The latest term for which an operator has asked this replica to make somebody leader.
  Term chosen_term() const { return chosen_term_; }

  // Blocks until the disk is idle and the log is marked.
  void close();

  const Parts& parts() const { return parts_; }
  protocol::Role role() const;
  protocol::Condition condition() const;
  const protocol::Digest& digest() const { return digester_.latest(); }
  protocol::ReplicaStatus status() const;
  Pulse pulse(Instant now) const;
  void report(ShardReport& report, Instant now) const;

 private:
  bool handle_peer(Address from, const protocol::PeerMessage& message, Instant now);
  bool is_misaddressed(const protocol::PeerMessage& message, const PeerBody& body) const;
  void administer(Address from, uint64_t id, auto change);
  bool apply();
  bool stalled() const { return log_watchdog_.stalled() || apply_watchdog_.stalled(); }
  NodeId starved_follower() const;
  std::string describe_condition() const;

  // Runs work that reads pages, and turns damage into a repair.
  void guard(auto work);

  Parts parts_;
  wal::Reader apply_reader_;
  Intake intake_;
  Reads reads_;
  Census census_;
  SnapshotSource snapshot_source_;
  Restorer restorer_;
  Digester digester_;
  Compactor compactor_;
  Settler settler_;
  Watchdog log_watchdog_;
  Watchdog apply_watchdog_;
  bool retiring_ = false;
  Term chosen_term_;
  Instant next_turn_;
};

}  // namespace ikada::dataplane
