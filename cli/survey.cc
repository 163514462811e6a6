#include "cli/survey.h"

#include <algorithm>

#include "protocol/link/keys.h"

namespace ikada::cli {
namespace {

using protocol::Condition;
using protocol::ReplicaStatus;

// A node with a full disk still votes, and still stores deletes.
bool dependable(const ReplicaStatus* status) {
  return status != nullptr &&
         (status->condition == Condition::kHealthy || status->condition == Condition::kDiskFull);
}

}  // namespace

bool speaks_for(const ReplicaStatus& status, const Member& member) {
  // Until a cluster has formed, its founders' incarnations are not known.
  return status.node == member.id &&
         (!member.incarnation || status.incarnation == member.incarnation);
}

Survey::Survey(Answers answers, ShardId id, Membership hearsay)
    : id_(id), answers_(std::move(answers)), membership_(std::move(hearsay)) {
  for (const auto& [address, status] : answers_) {
    if (status.role == protocol::Role::kLeader && (!leader_ || status.term > leader().term)) {
      leader_ = address;
    }
    if (membership_.members.empty() || status.membership.index > membership_.index) {
      membership_ = status.membership;
    }
  }
  if (leader_) membership_ = leader().membership;
}

const ReplicaStatus* Survey::at(Address address) const {
  const auto found = answers_.find(address);
  return found == answers_.end() ? nullptr : &found->second;
}

const ReplicaStatus* Survey::of(const Member& member) const {
  const ReplicaStatus* status = at(member.address);
  return status != nullptr && speaks_for(*status, member) ? status : nullptr;
}

bool Survey::settled() const {
  return has_leader() && !membership_.joint() && leader().commit >= membership_.index;
}

bool Survey::healthy() const {
  return settled() && std::ranges::all_of(membership_.members, [&](const Member& member) {
           const ReplicaStatus* status = of(member);
           return status != nullptr && status->condition == Condition::kHealthy;
         });
}

bool Survey::founding() const {
  return !has_leader() && std::ranges::any_of(answers_, [](const auto& answer) {
    return answer.second.condition == Condition::kFounding;
  });
}

size_t Survey::spare_voters(bool (Member::*in_half)() const) const {
  size_t voters = 0;
  size_t up = 0;
  for (const Member& member : membership_.members) {
    if (!(member.*in_half)()) continue;
    ++voters;
    if (dependable(of(member))) ++up;
  }
  return up - std::min(up, majority_of(voters));
}

size_t Survey::tolerated_failures() const {
  return std::min(spare_voters(&Member::in_old_half), spare_voters(&Member::in_new_half));
}

std::string Survey::why_no_leader() const {
  if (answers_.empty()) return std::string(link::kNoAnswer);
  return founding() ? "the cluster has not formed yet; all its founding nodes must start once"
                    : "there is no leader; a majority of the voters must be up";
}

}  // namespace ikada::cli
