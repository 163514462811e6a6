#pragma once

#include "tests/sim/cluster.h"

namespace ikada::sim {

// Sends what an operator's commands would, once each and without awaiting an answer.
class Operator {
 public:
  explicit Operator(Cluster& cluster);

  // The leader's members, with the seats that they are heading for. Empty without a leader.
  std::vector<Member> members(ShardId shard = {});

  // A replica that a running node holds, as a member.
  static Member as_member(const SimNode& node, Seat seat, ShardId shard = {});

  void add_replica(const SimNode& node, Index based_on, ShardId shard);
  void change_membership(std::vector<Member> target, ShardId shard = {});
  void transfer_leadership(NodeId target, ShardId shard = {});

  // Of every shard. Returns the nonce.
  uint64_t verify();

  // Runs the cluster until every member has digested a new Verify. Returns whether that came soon.
  [[nodiscard]] bool verify_all();

 private:
  template <class... Ts>
  void tell_leader(ShardId shard, protocol::Message message, const Ts&... tail);

  Cluster& cluster_;
  Caller caller_;
};

}  // namespace ikada::sim
