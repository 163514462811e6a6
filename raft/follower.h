#pragma once

#include <map>
#include <string>

#include "raft/state.h"

namespace ikada::raft {

// Follows the leader of one term, once there is one.
class Follower {
 public:
  explicit Follower(State& state) : state_(state) {}

  NodeId leader() const { return leader_; }

  void handle(NodeId from, const Append& append);
  void handle(NodeId from, const InstallSnapshot& install);
  void handle(NodeId from, const ReadIndexReply& reply);

  // Sends one acknowledgement for all that has happened, and asks for a read index if one is due.
  void flush();

 private:
  // An Append that overtook a lost one. Keeping it means that only the lost one is resent.
  struct Early {
    Term previous_term;
    std::string entries;
  };

  void heard(NodeId from, uint64_t round, Index leader_commit);
  void accept(LogPosition previous, Bytes entries);
  void keep_early(const Append& append);
  void accept_early();
  void advance_commit();
  void acknowledge();
  void request_read_index();

  State& state_;
  NodeId leader_;
  uint64_t round_ = 0;
  Index leader_commit_;
  Index matched_;  // how far this log is proven to be the leader's

  std::map<Index, Early> early_;  // by previous index
  size_t early_bytes_ = 0;
  Index sent_through_;  // the leader has sent at least this far

  bool ack_due_ = false;
  Index acked_durable_;
  Instant read_retry_;
};

}  // namespace ikada::raft
