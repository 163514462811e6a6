#include "cli/cluster.h"

#include <algorithm>
#include <thread>

#include "base/shard_ids.h"
#include "cli/exit.h"

namespace ikada::cli {
namespace {

constexpr Duration kPollInterval = 20ms;

// A new leader, or one whose followers lag for a moment, refuses what it will soon accept.
constexpr Duration kRefusalPatience = 2s;

// Waiting in every survey for a node that is down would make a long command crawl.
constexpr Duration kPresumedDeadFor = 2s;

Instant now() { return Instant::clock::now(); }

// A node that joins a cluster of one shard has its blank replica before it is asked.
std::optional<protocol::ReplicaAdded> made_at_start(const Survey& shard, const Member& node) {
  const protocol::ReplicaStatus* blank = shard.of(node);
  if (blank == nullptr || node.id <= shard.membership().newest_id) return std::nullopt;
  return protocol::ReplicaAdded{
      .learner = {node.id, node.address, blank->incarnation, Seat::kLearner}};
}

// What the leaders' replies so far say about a change that is not yet seen to be made.
class Attempts {
 public:
  void record(const std::optional<protocol::AdminReply>& reply) {
    refusal_ = reply ? reply->refusal : "";
    if (refusal_.empty()) may_have_begun_ = true;
    refused_since_ = refusal_.empty() ? kNever : std::min(refused_since_, now());
  }

  // Any refusal may have been of a resend, so it no longer stands.
  void lose_sight() {
    if (refused_since_ != kNever) record(std::nullopt);
  }

  bool firmly_refused() const { return now() - kRefusalPatience > refused_since_; }

  Failure failure(const Survey& survey) const {
    if (!refusal_.empty()) return {Exit::kRefused, refusal_};
    if (may_have_begun_) {
      return {Exit::kUnknown, "the change did not finish in time, but may yet; see `ikada status`"};
    }
    return {Exit::kUnavailable, survey.has_leader()
                                    ? "another change of membership did not finish in time"
                                    : survey.why_no_leader()};
  }

 private:
  bool may_have_begun_ = false;
  std::string refusal_;
  Instant refused_since_ = kNever;
};

}  // namespace

bool repeat_until(Instant deadline, const std::function<bool()>& done) {
  while (!done()) {
    if (now() >= deadline) return false;
    std::this_thread::sleep_for(kPollInterval);
  }
  return true;
}

Cluster::Cluster(const ClientSettings& settings)
    : admin_(settings),
      timeout_(settings.timeout),
      known_(configured_nodes().begin(), configured_nodes().end()) {}

void Cluster::ask_for_maps() {
  known_.insert(watched_.begin(), watched_.end());
  const auto doubted = [&](Address node) {
    return !watched_.contains(node) && presumed_dead_until_[node] > now();
  };
  answers_.clear();
  ignorant_.clear();
  for (std::set<Address> asked; asked != known_;) {
    std::vector<Address> nodes;
    std::ranges::set_difference(known_, asked, std::back_inserter(nodes));
    asked = known_;
    std::vector<Address> awaited = nodes;
    if (!std::ranges::all_of(nodes, doubted)) std::erase_if(awaited, doubted);
    const auto maps = admin_.maps(nodes, awaited, kAnswerPatience);
    for (const Address node : awaited) presumed_dead_until_[node] = now() + kPresumedDeadFor;
    for (const auto& [from, map] : maps) learn(from, map);
  }
}

void Cluster::learn(Address from, const protocol::MapReply& map) {
  for (const protocol::NodeFacts& node : map.nodes) {
    if (node.id == map.sender) answers_[from] = {node.id, from, node.workers, true};
    if (!node.live) continue;
    known_.insert(node.address);
    presumed_dead_until_.erase(node.address);
  }
  const auto unknown = [](const auto& shard) { return shard.membership.members.empty(); };
  if (map.shards.size() > 1 && std::ranges::all_of(map.shards, unknown)) ignorant_.insert(from);
  memberships_.resize(std::max(memberships_.size(), map.shards.size()));
  for (size_t shard = 0; shard < map.shards.size(); ++shard) {
    const Membership& theirs = map.shards[shard].membership;
    Membership& newest = memberships_[shard];
    if (newest.members.empty() || theirs.index > newest.index) newest = theirs;
    for (const Member& member : newest.members) known_.insert(member.address);
  }
}

client::Post Cluster::post_of(ShardId shard, Address base) const {
  const auto found = answers_.find(base);
  return {found != answers_.end() ? found->second.address_for(shard) : base, shard};
}

client::Post Cluster::leader_of(const Survey& shard) const {
  return post_of(shard.id(), shard.leader_address());
}

// Every node is asked, since a replica may be newer than what the nodes have told each other.
std::vector<Survey> Cluster::survey_shards(std::span<const ShardId> shards) {
  std::vector<client::Post> posts;
  for (const ShardId shard : shards) {
    for (const auto& [base, node] : answers_) {
      if (!ignorant_.contains(base)) posts.push_back(post_of(shard, base));
    }
  }
  auto statuses = admin_.statuses(posts, kAnswerPatience);
  std::vector<Survey> surveys;
  for (const ShardId shard : shards) {
    Survey::Answers answers;
    for (const auto& [base, node] : answers_) {
      const auto found = statuses.find(post_of(shard, base));
      if (found != statuses.end()) answers[base] = std::move(found->second);
    }
    const bool heard_of = shard.value < memberships_.size();
    const Survey& survey = surveys.emplace_back(
        std::move(answers), shard, heard_of ? memberships_[shard.value] : Membership{});
    for (const Member& member : survey.membership().members) known_.insert(member.address);
  }
  return surveys;
}

Survey Cluster::survey(ShardId shard) {
  ask_for_maps();
  return survey_shards({&shard, 1}).front();
}

ClusterSurvey Cluster::survey_all() {
  ask_for_maps();
  return ClusterSurvey(survey_shards(shard_ids(memberships_.size())), answers_);
}

Survey Cluster::survey_with_leader(ShardId shard) {
  Survey found({});
  if (!repeat_until(now() + timeout_, [&] { return (found = survey(shard)).has_leader(); })) {
    throw Failure(Exit::kUnavailable, found.why_no_leader());
  }
  return found;
}

ClusterSurvey Cluster::survey_all_until(const std::function<bool(const ClusterSurvey&)>& good) {
  ClusterSurvey found({});
  if (!repeat_until(now() + timeout_, [&] { return good(found = survey_all()); })) {
    throw Failure(Exit::kUnavailable, found.why_no_leader());
  }
  return found;
}

ClusterSurvey Cluster::survey_all_with_leaders() {
  return survey_all_until([](const ClusterSurvey& found) { return found.leaderless().empty(); });
}

ClusterSurvey Cluster::survey_all_with_any_leader() {
  return survey_all_until(&ClusterSurvey::has_any_leader);
}

void Cluster::change(ShardId shard, const Test& reached, const Request& request) {
  Attempts attempts;
  for (const Instant deadline = now() + timeout_;; std::this_thread::sleep_for(kPollInterval)) {
    const Survey found = survey(shard);
    if (found.settled() && reached(found)) return;
    if (!found.settled()) attempts.lose_sight();
    if (now() >= deadline || attempts.firmly_refused()) throw attempts.failure(found);
    if (found.settled()) attempts.record(request(found));
  }
}

void Cluster::change_members(ShardId shard, const std::function<void(std::vector<Member>&)>& edit) {
  const auto target = [&](const Survey& survey) {
    std::vector<Member> members = survey.membership().members;
    edit(members);
    return members;
  };
  change(
      shard, [&](const Survey& survey) { return target(survey) == survey.membership().members; },
      [&](const Survey& survey) {
        return admin_.change_membership(leader_of(survey), survey.membership().index,
                                        target(survey), kAnswerPatience);
      });
}

// A blank replica can be admitted only on the membership that it was made for, so each try takes
// both steps.
void Cluster::add_learner(ShardId shard, const Member& node) {
  const auto admit = [&](const Survey& survey) -> std::optional<protocol::AdminReply> {
    const Membership& now = survey.membership();
    auto added = memberships_.size() == 1 ? made_at_start(survey, node) : std::nullopt;
    if (!added)
      added = admin_.add_replica(post_of(shard, node.address), now.index, kAnswerPatience);
    if (!added) return std::nullopt;
    if (!added->refusal.empty()) return protocol::AdminReply{added->id, added->refusal};
    if (added->learner.id != node.id) refuse("another node has taken the new replica's address");
    std::vector<Member> target = now.members;
    target.push_back(added->learner);
    return admin_.change_membership(leader_of(survey), now.index, target, kAnswerPatience);
  };
  const auto listed = [&](const Survey& survey) {
    const Member* member = survey.membership().find(node.id);
    if (member != nullptr && member->address != node.address) {
      refuse("another new node has taken this one's id; delete its folder and try again");
    }
    return member != nullptr;
  };
  change(shard, listed, admit);
}

void Cluster::transfer_leadership(ShardId shard, NodeId node) {
  change(
      shard, [&](const Survey& survey) { return survey.leader().node == node; },
      [&](const Survey& survey) {
        return admin_.transfer_leadership(leader_of(survey), survey.leader().term, node,
                                          kAnswerPatience);
      });
}

void Cluster::request_digests(const Survey& shard, uint64_t nonce) {
  admin_.request_digests(leader_of(shard), nonce);
}

}  // namespace ikada::cli
