#include "raft/leader.h"

namespace ikada::raft {
namespace {

// A new voter may lag by about one window. Any more, and commits could stall while it catches up.
constexpr uint64_t kMaxNewVoterLag = 4096;

std::string name(NodeId id) { return "node " + std::to_string(id.value); }

}  // namespace

Expected<> Leader::change_membership(Index based_on, const std::vector<Member>& target) {
  const Membership& current = state_.membership();
  if (based_on != current.index) return fail("the membership has changed in the meantime");
  // An entry of this term must be committed first, or two leaders' changes could both take effect.
  if (current.joint() || current.index > state_.commit || !has_committed_own_term()) {
    return fail("an earlier change is still in progress");
  }
  if (transfer_ || !state_.host.has_room(kMaxEntryBytes)) return fail("the leader is busy");
  auto next = current.step_towards(target);
  if (!next) return fail(next);
  return check_readiness(*next).transform([&] { append_membership(*std::move(next)); });
}

Expected<> Leader::check_readiness(const Membership& next) const {
  const auto usable = [](const Progress& follower) {
    return follower.live() && follower.match() > Index{};
  };
  for (const Member& member : next.members) {
    if (member.seat != Seat::kIncoming) continue;
    const Progress* learner = find(member.id);
    if (learner == nullptr || !usable(*learner) ||
        learner->match() + kMaxNewVoterLag < state_.commit) {
      return fail(name(member.id) + " has not caught up as a learner yet");
    }
  }
  if (!agreed(next, true, usable)) return fail("the change would leave no live majority");
  return {};
}

void Leader::append_membership(Membership membership) {
  membership.index = state_.log().last().index + 1;
  append(EntryKind::kMembership, encode(membership));
  track_members();
}

void Leader::track_members() {
  const Membership& membership = state_.membership();
  std::erase_if(followers_, [&](const Progress& old) { return !membership.find(old.id()); });
  for (const Member& member : membership.members) {
    if (member.id != state_.options.self && find(member.id) == nullptr) {
      followers_.emplace_back(state_, member.id);
    }
  }
}

void Leader::settle_membership() {
  const Membership& current = state_.membership();
  if (current.joint() && current.index <= state_.commit && state_.host.has_room(kMaxEntryBytes)) {
    append_membership(current.settled());
  }
}

Expected<> Leader::transfer_to(NodeId target) {
  if (target == state_.options.self) return {};
  const Member* member = state_.membership().find(target);
  if (member == nullptr || !member->in_new_half()) return fail(name(target) + " is not a voter");
  if (!find(target)->live()) return fail(name(target) + " is not answering the leader");
  if (!transfer_ || transfer_->target != target) {
    transfer_ = {target, state_.now + state_.options.timing.election_max};
  }
  return {};
}

const Progress* Leader::best_successor() const {
  const auto merit = [](const Progress* follower) {
    return std::pair(!follower->disk_full(), follower->match());
  };
  const Progress* best = nullptr;
  for (const Progress& follower : followers_) {
    const bool able = follower.live() && state_.membership().find(follower.id())->in_new_half();
    if (able && (best == nullptr || merit(&follower) > merit(best))) best = &follower;
  }
  return best;
}

// Leadership transfer (dissertation section 3.10), on request or because this replica must go.
void Leader::hand_over() {
  const Membership& membership = state_.membership();
  const bool removed =
      !membership.is_voter(state_.options.self) && membership.index <= state_.commit;
  const bool must_go = removed || state_.health.unfit_to_lead || state_.health.restoring;
  const bool should_go = state_.health.disk_full && majority_has_disk_space();
  if (!transfer_ && (must_go || should_go)) {
    const Progress* successor = best_successor();
    if (successor == nullptr) {
      resigned_ |= removed;
      return;
    }
    transfer_ = {successor->id(), state_.now + state_.options.timing.election_max};
  }
  if (!transfer_) return;

  const Progress* target = find(transfer_->target);
  if (target == nullptr || state_.now >= transfer_->deadline) {
    transfer_.reset();
    resigned_ |= must_go;
  } else if (target->received() == state_.log().last().index &&
             std::exchange(transfer_->told_in_round, state_.ticket) != state_.ticket) {
    // This message may arrive at any later time, and voters will not wait out the lease for it.
    lease_forfeited_ = true;
    state_.host.send(target->id(), TimeoutNow{state_.vote.term});
  }
}

}  // namespace ikada::raft
