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

bool Membership::would_admit(const Member& newcomer) const {
  return find(newcomer.id) == nullptr &&
         (newcomer.since == Index{} ? newcomer.id > newest_id : newcomer.since == index);
}

bool Membership::shuts_out(const Member& replica) const {
  const Member* member = find(replica.id);
  // Another incarnation in the place of a node's first means that the node was wiped.
  if (replica.since == Index{}) return member == nullptr && replica.id <= newest_id;
  return index > replica.since && (member == nullptr || member->incarnation != replica.incarnation);
}

Expected<Membership> Membership::step_towards(const std::vector<Member>& target) const {
  Membership next{index, newest_id, target};
  for (Member& member : next.members) {
    const Member* known = find(member.id);
    if (member.seat != Seat::kVoter && member.seat != Seat::kLearner) {
      return fail(name(member.id) + " must be a voter or a learner");
    }
    if (known == nullptr && member.since != Index{} && !would_admit(member)) {
      return fail(name(member.id) +
                  "'s replica was made for another membership; ask it for a new one");
    }
    if (known == nullptr ? !would_admit(member) : known->incarnation != member.incarnation) {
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
  return check_members(next.members).transform([&] { return next; });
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
    return fail("a shard has at most " + std::to_string(kMaxVoters) + " voters");
  }
  if (members.size() > kMaxMembers) {
    return fail("a shard has at most " + std::to_string(kMaxMembers) + " voters and learners");
  }
  for (auto member = members.begin(); member != members.end(); ++member) {
    if (!member->id) return fail("node ids start at 1");
    if (std::ranges::contains(members.begin(), member, member->id, &Member::id)) {
      return fail(name(member->id) + " is listed twice");
    }
  }
  return {};
}

}  // namespace ikada
