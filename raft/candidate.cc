#include "raft/candidate.h"

#include "raft/quorum.h"

namespace ikada::raft {

Candidate::Candidate(State& state, Campaign campaign)
    : state_(state), campaign_(campaign), term_(state.vote.term + 1) {
  state_.restart_election_timer();
  if (campaign == Campaign::kPreVote) return;
  state_.vote = {term_, state_.options.self};
  state_.host.save_vote(state_.vote);
}

bool Candidate::has_granted(NodeId node) const { return std::ranges::contains(granted_, node); }

bool Candidate::won() const {
  return asked() && quorum_value(state_.membership(), [&](NodeId id) { return has_granted(id); });
}

void Candidate::handle(NodeId from, const VoteReply& reply) {
  const bool is_ours = asked() && reply.term == term_ && reply.campaign == campaign_;
  if (is_ours && reply.granted && !has_granted(from)) granted_.push_back(from);
}

void Candidate::flush() {
  // Asked sooner, the votes could outlive a crash and elect this node again with a shorter log.
  if (!state_.host.vote_is_durable() || state_.now < next_ask_) return;
  if (!asked()) granted_.push_back(state_.options.self);
  next_ask_ = state_.now + state_.options.timing.heartbeat;
  for (const Member& member : state_.membership().members) {
    if (member.votes() && !has_granted(member.id)) {
      state_.host.send(member.id, VoteRequest{term_, campaign_, state_.log().last()});
    }
  }
}

}  // namespace ikada::raft
