#pragma once

#include <variant>

#include "raft/candidate.h"
#include "raft/follower.h"
#include "raft/leader.h"

namespace ikada::raft {

// One replica's consensus, as a pure state machine. Messages and the time go in; what to send and
// persist comes out through the Host. The owner feeds it a batch of inputs, then calls flush().
class Raft {
 public:
  Raft(const Options& options, const Recovered& recovered, Host& host, Random& random, Instant now);
  Raft(const Raft&) = delete;
  Raft& operator=(const Raft&) = delete;

  // `message` must be well_formed().
  void handle(NodeId from, const Message& message, Instant now);

  // Runs the timers, takes note of what has become durable, and sends what is due.
  void flush(Instant now, Health health);
  Instant deadline() const;

  // Lets a replica with an empty log campaign among `founders`, in a term above `newest_term`.
  void found(Membership founders, Term newest_term);

  // A ticket for a read that has just arrived. See ReadGrant.
  uint64_t request_read(Instant now);
  ReadGrant read_grant() const { return state_.grant; }

  Leader* leading() { return std::get_if<Leader>(&role_); }
  const Leader* leading() const { return std::get_if<Leader>(&role_); }
  bool campaigning() const { return std::holds_alternative<Candidate>(role_); }
  NodeId leader() const;
  Term term() const { return state_.vote.term; }
  Index commit() const { return state_.commit; }
  const Membership& membership() const { return state_.membership(); }

 private:
  void dispatch(NodeId from, const VoteRequest& request);
  void dispatch(NodeId from, const VoteReply& reply);
  void dispatch(NodeId from, const TimeoutNow& order);
  template <class M>
  void dispatch(NodeId from, const M& message);

  void enter_term(Term term);
  void step_down();
  bool is_loyal() const;
  bool deserves_vote(const VoteRequest& request) const;
  bool may_campaign() const;
  void pursue_campaign();
  void take_stock(Health health);

  State state_;
  std::variant<Follower, Candidate, Leader> role_;
  std::optional<Campaign> vote_to_announce_;
};

}  // namespace ikada::raft
