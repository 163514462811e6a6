#pragma once

#include "tests/sim/cluster.h"

namespace ikada::sim {

// Sends the leader what an operator's commands would, once each and without awaiting an answer.
class Operator {
 public:
  explicit Operator(Cluster& cluster);

  // The leader's members, with the seats that they are heading for. Empty without a leader.
  std::vector<Member> members();

  // A running node as a member.
  static Member as_member(const SimNode& node, Seat seat);

  void change_membership(std::vector<Member> target);
  void transfer_leadership(NodeId target);

  // Returns the nonce.
  uint64_t verify();

  // Runs the cluster until every member has digested a new Verify. Returns whether that came soon.
  [[nodiscard]] bool verify_all();

 private:
  template <class... Ts>
  void tell_leader(protocol::Message message, const Ts&... tail);

  Cluster& cluster_;
  Caller caller_;
};

}  // namespace ikada::sim
