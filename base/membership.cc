#include "base/membership.h"

#include <algorithm>

#include "base/limits.h"

namespace ikada {
namespace {

std::string name(NodeId id) { return "node " + std::to_string(id.value); }

}  // namespace

const Member* Membership::find(NodeId id) const {
  const auto found = std::ranges::find(members, id, &Member::id);
  return found == members.end() ? nullptr : &*found;
}

bool Membership::is_voter(NodeId id) const {
  const Member* member = find(id);
  return member != nullptr && member->votes();
}

bool Membership::joint() const {
  return std::ranges::any_of(
      members, [](const Member& member) { return member.in_old_half() != member.in_new_half(); });
}

Expected<Membership> Membership::step_towards(const std::vector<Member>& target) const {
  Membership next{index, newest_id, target};
  for (Member& member : next.members) {
    const Member* known = find(member.id);
    if (member.seat != Seat::kVoter && member.seat != Seat::kLearner) {
      return fail(name(member.id) + " must be a voter or a learner");
    }
    if (known == nullptr ? member.id <= newest_id : known->incarnation != member.incarnation) {
      return fail(name(member.id) + "'s id has been used before; a new node needs a new id");
    }
    if (is_voter(member.id) && !member.votes()) {
      return fail(name(member.id) + " is a voter and cannot become a learner; remove it instead");
    }
    if (!is_voter(member.id) && member.votes()) member.seat = Seat::kIncoming;
    next.newest_id = std::max(next.newest_id, member.id);
  }
  for (const Member& member : members) {
    if (!member.votes() || next.find(member.id) != nullptr) continue;
    next.members.emplace_back(member).seat = Seat::kOutgoing;
  }
  std::ranges::sort(next.members, {}, &Member::id);
  return check_members(next.members).map([&] { return next; });
}

Membership Membership::settled() const {
  Membership next = *this;
  std::erase_if(next.members, [](const Member& member) { return member.seat == Seat::kOutgoing; });
  for (Member& member : next.members) {
    if (member.votes()) member.seat = Seat::kVoter;
  }
  return next;
}

Expected<> check_members(const std::vector<Member>& members) {
  const auto voters = static_cast<size_t>(std::ranges::count_if(members, &Member::in_new_half));
  if (voters == 0) return fail("a cluster needs at least one voter");
  if (voters > kMaxVoters) {
    return fail("a cluster has at most " + std::to_string(kMaxVoters) + " voters");
  }
  if (members.size() > kMaxMembers) {
    return fail("a cluster has at most " + std::to_string(kMaxMembers) + " voters and learners");
  }
  for (auto member = members.begin(); member != members.end(); ++member) {
    if (!member->id) return fail("node ids start at 1");
    if (std::ranges::count(members.begin(), member, member->id, &Member::id) > 0) {
      return fail(name(member->id) + " is listed twice");
    }
  }
  return {};
}

}  // namespace ikada
