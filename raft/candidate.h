#pragma once

#include <vector>

#include "raft/state.h"

namespace ikada::raft {

// Gathers the votes of one campaign.
class Candidate {
 public:
  Candidate(State& state, Campaign campaign);

  Campaign campaign() const { return campaign_; }
  bool won() const;

  void handle(NodeId from, const VoteReply& reply);

  // Asks those who have not granted their vote, at first and then once a heartbeat.
  void flush();
  Instant deadline() const { return asked() ? next_ask_ : kNever; }

 private:
  bool asked() const { return !granted_.empty(); }
  bool has_granted(NodeId node) const;

  State& state_;
  Campaign campaign_;
  Term term_;
  std::vector<NodeId> granted_;
  Instant next_ask_;
};

}  // namespace ikada::raft
