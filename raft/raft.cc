#include "raft/raft.h"

namespace ikada::raft {

Raft::Raft(const Options& options, const Recovered& recovered, Host& host, Random& random,
           Instant now)
    : state_{.options = options,
             .host = host,
             .random = random,
             .now = now,
             .vote = recovered.vote,
             .commit = recovered.commit,
             // Before the restart it may have promised a leader this much loyalty.
             .loyal_until = now + options.timing.election_min},
      role_(std::in_place_type<Follower>, state_) {
  // Far from the tickets of any earlier run, so that an old reply cannot confirm a new read.
  state_.ticket = state_.grant.ticket = random.next() / 4;
  state_.restart_election_timer();
}

void Raft::found(Membership founders, Term newest_term) {
  state_.founding = std::move(founders);
  if (newest_term > term()) enter_term(newest_term);
}

NodeId Raft::leader() const {
  if (leading() != nullptr) return state_.options.self;
  const auto* follower = std::get_if<Follower>(&role_);
  return follower != nullptr ? follower->leader() : NodeId{};
}

void Raft::handle(NodeId from, const Message& message, Instant now) {
  state_.now = now;
  std::visit([&](const auto& any) { dispatch(from, any); }, message);
}

void Raft::enter_term(Term term) {
  step_down();
  state_.vote = {term, {}};
  state_.host.save_vote(state_.vote);
  vote_to_announce_.reset();
}

void Raft::step_down() {
  if (leading() != nullptr) state_.restart_election_timer();
  role_.emplace<Follower>(state_);
}

// The messages between a leader and its followers.
template <class M>
void Raft::dispatch(NodeId from, const M& message) {
  constexpr bool kAssertsLeadership = std::same_as<M, Append> || std::same_as<M, InstallSnapshot>;
  if (message.term < term()) {
    if (kAssertsLeadership) state_.host.send(from, AppendReject{term()});
    return;
  }
  if (message.term > term()) enter_term(message.term);
  if (kAssertsLeadership && campaigning()) step_down();
  std::visit(
      [&](auto& role) {
        if constexpr (requires { role.handle(from, message); }) role.handle(from, message);
      },
      role_);
}

// A node that cannot hear a working leader must not unseat it (dissertation section 4.2.3).
bool Raft::is_loyal() const { return leading() != nullptr || state_.now < state_.loyal_until; }

// The election restriction (Raft paper, section 5.4.1), counting entries that damage has taken.
bool Raft::deserves_vote(const VoteRequest& request) const {
  return request.last >= state_.vouched.value_or(state_.log().last()) &&
         request.last >= state_.host.owed();
}

void Raft::dispatch(NodeId from, const VoteRequest& request) {
  if (is_loyal() && request.campaign != Campaign::kTransfer) return;
  if (request.campaign == Campaign::kPreVote) {
    const bool granted = request.term > term() && deserves_vote(request);
    return state_.host.send(from,
                            VoteReply{granted ? request.term : term(), request.campaign, granted});
  }
  if (request.term > term()) enter_term(request.term);
  const NodeId chosen = state_.vote.candidate;
  if (request.term < term() || (chosen && chosen != from) || !deserves_vote(request)) {
    return state_.host.send(from, VoteReply{term(), request.campaign, false});
  }
  if (campaigning()) step_down();
  state_.vote.candidate = from;
  state_.host.save_vote(state_.vote);
  state_.restart_election_timer();
  vote_to_announce_ = request.campaign;
}

void Raft::dispatch(NodeId from, const VoteReply& reply) {
  // A granted pre-vote names a term that nobody has entered.
  if (reply.term > term() && !reply.granted) return enter_term(reply.term);
  if (auto* candidate = std::get_if<Candidate>(&role_)) candidate->handle(from, reply);
}

void Raft::dispatch(NodeId from, const TimeoutNow& order) {
  if (order.term == term() && from == leader() && may_campaign()) {
    vote_to_announce_.reset();
    role_.emplace<Candidate>(state_, Campaign::kTransfer);
  }
}

bool Raft::may_campaign() const {
  // A replica that is catching up passes through memberships that name its node's earlier one.
  const auto is_voter_in = [&](const Membership& some) {
    const Member* self = some.find(state_.options.self);
    return self != nullptr && self->votes() && self->incarnation == state_.options.incarnation;
  };
  // Until its removal is committed, the others may need it to lead (dissertation section 4.2.2).
  const bool votes =
      is_voter_in(membership()) || is_voter_in(state_.log().membership_at(state_.commit));
  return votes && !state_.host.owed() && !state_.vouched && !state_.health.unfit_to_lead &&
         state_.host.has_room(kMaxEntryBytes);
}

void Raft::pursue_campaign() {
  const bool alone = membership().members.size() == 1 && membership().is_voter(state_.options.self);
  if (state_.now >= state_.election_deadline || (alone && !campaigning() && may_campaign())) {
    state_.restart_election_timer();
    step_down();
    if (may_campaign()) role_.emplace<Candidate>(state_, Campaign::kPreVote);
  }
  while (auto* candidate = std::get_if<Candidate>(&role_)) {
    if (!may_campaign()) return step_down();
    candidate->flush();
    if (!candidate->won()) return;
    vote_to_announce_.reset();
    if (candidate->campaign() == Campaign::kPreVote) {
      role_.emplace<Candidate>(state_, Campaign::kElection);
    } else {
      role_.emplace<Leader>(state_);
    }
  }
}

void Raft::take_stock(Health health) {
  state_.health = health;
  if (!health.restoring) {
    state_.vouched.reset();
  } else if (!state_.vouched || leading() != nullptr) {
    state_.vouched = state_.log().last();
  }
}

void Raft::flush(Instant now, Health health) {
  state_.now = now;
  take_stock(health);
  if (vote_to_announce_ && state_.host.vote_is_durable()) {
    state_.host.send(state_.vote.candidate, VoteReply{term(), *vote_to_announce_, true});
    vote_to_announce_.reset();
  }
  if (leading() == nullptr) pursue_campaign();
  if (auto* follower = std::get_if<Follower>(&role_)) follower->flush();
  if (Leader* leader = leading()) {
    leader->flush();
    if (leader->resigned()) step_down();
  }
}

Instant Raft::deadline() const {
  if (const Leader* leader = leading()) return leader->deadline();
  const auto* candidate = std::get_if<Candidate>(&role_);
  return std::min(state_.election_deadline, candidate != nullptr ? candidate->deadline() : kNever);
}

uint64_t Raft::request_read(Instant now) {
  state_.now = now;
  if (const Leader* leader = leading(); leader != nullptr && leader->holds_lease()) {
    state_.grant.index = state_.commit;
    return state_.grant.ticket;
  }
  // Only a round that begins after the read arrived can confirm it.
  return state_.wanted_ticket = state_.ticket + 1;
}

}  // namespace ikada::raft
