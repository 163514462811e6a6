#pragma once

#include <map>
#include <optional>

#include "protocol/status.h"

namespace ikada::cli {

// What the nodes said of one shard in one round of asking, and what follows from it.
class Survey {
 public:
  using Answers = std::map<Address, protocol::ReplicaStatus>;  // by base address

  // `hearsay` is the membership that the nodes have told each other.
  explicit Survey(Answers answers, ShardId id = {}, Membership hearsay = {});

  ShardId id() const { return id_; }
  const Answers& answers() const { return answers_; }

  // The leader's, or without one the newest that any node knows. Empty if no node knows any.
  const Membership& membership() const { return membership_; }

  bool has_leader() const { return leader_.has_value(); }
  Address leader_address() const { return leader_.value(); }
  const protocol::ReplicaStatus& leader() const { return answers_.at(leader_address()); }

  const protocol::ReplicaStatus* at(Address address) const;

  // Null also when another node, or a wiped one, answers in the member's place.
  const protocol::ReplicaStatus* of(const Member& member) const;

  // Whether there is a leader, and no change of membership is under way.
  bool settled() const;

  // Whether, beyond that, every member answers and is healthy.
  bool healthy() const;

  // Whether the cluster waits for some of its founders to start for the first time.
  bool founding() const;

  // How many more voters may fail, whichever they are, before the shard stops.
  size_t tolerated_failures() const;

  // For people: why there is no leader, and what to do about it.
  std::string why_no_leader() const;

 private:
  size_t spare_voters(bool (Member::*in_half)() const) const;

  ShardId id_;
  Answers answers_;
  std::optional<Address> leader_;
  Membership membership_;
};

// Whether `status` comes from `member`, wherever it answered.
bool speaks_for(const protocol::ReplicaStatus& status, const Member& member);

}  // namespace ikada::cli
