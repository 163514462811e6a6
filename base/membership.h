#pragma once

#include <vector>

#include "base/address.h"
#include "base/error.h"
#include "base/ids.h"

namespace ikada {

enum class Seat : uint8_t {
  kLearner,
  kVoter,
  kIncoming,  // votes only in the new half of a joint membership
  kOutgoing,  // votes only in the old half, and then leaves
  kLast = kOutgoing,
};

struct Member {
  NodeId id;
  Address address;
  Incarnation incarnation;
  Seat seat = Seat::kVoter;

  // The membership that this incarnation was made to join, or 0 if it is as old as its node.
  Index since;

  bool in_old_half() const { return seat == Seat::kVoter || seat == Seat::kOutgoing; }
  bool in_new_half() const { return seat == Seat::kVoter || seat == Seat::kIncoming; }
  bool votes() const { return seat != Seat::kLearner; }

  bool operator==(const Member&) const = default;
  static auto fields(auto& self) {
    return std::tie(self.id, self.address, self.incarnation, self.seat, self.since);
  }
};

constexpr size_t majority_of(size_t voters) { return voters / 2 + 1; }

// The replicas of one shard. While voters change it is joint: every decision then needs a majority
// of the old half and a majority of the new (dissertation section 4.3).
struct Membership {
  Index index;       // of the entry that set it
  NodeId newest_id;  // the highest that has ever been a member
  std::vector<Member> members;

  const Member* find(NodeId id) const;
  bool is_voter(NodeId id) const;
  bool joint() const;

  // An incarnation gets one chance to join, so that it is never a member twice. One that a
  // committed membership shuts out can therefore be deleted, whatever has happened since.
  bool would_admit(const Member& newcomer) const;
  bool shuts_out(const Member& replica) const;

  // The first step towards `target`, a list of voters and learners: joint if the voters differ.
  [[nodiscard]] Expected<Membership> step_towards(const std::vector<Member>& target) const;

  // The second step, in which the outgoing voters leave.
  Membership settled() const;

  bool operator==(const Membership&) const = default;
  static auto fields(auto& self) { return std::tie(self.index, self.newest_id, self.members); }
};

// Whether these members could run a shard: within the limits, with a voter, and all distinct.
[[nodiscard]] Expected<> check_members(const std::vector<Member>& members);

}  // namespace ikada
