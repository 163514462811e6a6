#pragma once

// A running cluster as the operators' commands see it: by asking its nodes for their status.

#include <functional>
#include <set>
#include <span>

#include "cli/cluster_survey.h"
#include "client/admin.h"

namespace ikada::cli {

// Calls `done` now and then until it holds, and returns false if `deadline` comes first.
[[nodiscard]] bool repeat_until(Instant deadline, const std::function<bool()>& done);

class Cluster {
 public:
  using Test = std::function<bool(const Survey&)>;
  using Request = std::function<std::optional<protocol::AdminReply>(const Survey&)>;

  static constexpr Duration kAnswerPatience = 300ms;

  // The settings' timeout bounds each wait for a leader and each change. Throws SettingsError.
  explicit Cluster(const ClientSettings& settings);

  const std::vector<Address>& configured_nodes() const { return admin_.configured_nodes(); }

  // Includes in every survey a node that may not be a member, or not at that address.
  void watch(Address address) { watched_.insert(address); }

  // These ask the nodes that the nodes themselves know of.
  Survey survey(ShardId shard = {});
  ClusterSurvey survey_all();

  // These throw a Failure if they do not find the leaders in time.
  Survey survey_with_leader(ShardId shard = {});
  ClusterSurvey survey_all_with_leaders();
  ClusterSurvey survey_all_with_any_leader();

  // The worker that owns `shard` on the node at `base`, as of the last survey.
  client::Post post_of(ShardId shard, Address base) const;

  // Puts `request` to whoever leads until `reached`, or throws a Failure that gives the outcome.
  void change(ShardId shard, const Test& reached, const Request& request);

  // Changes the membership into what `edit`, which must be idempotent, makes of it.
  void change_members(ShardId shard, const std::function<void(std::vector<Member>&)>& edit);

  // Has `node` make a blank replica, and adds that as a learner, unless it is a member already.
  void add_learner(ShardId shard, const Member& node);

  void transfer_leadership(ShardId shard, NodeId node);
  void request_digests(const Survey& shard, uint64_t nonce);

 private:
  void ask_for_maps();
  void learn(Address from, const protocol::MapReply& map);
  std::vector<Survey> survey_shards(std::span<const ShardId> shards);
  ClusterSurvey survey_all_until(const std::function<bool(const ClusterSurvey&)>& good);
  client::Post leader_of(const Survey& shard) const;

  client::Admin admin_;
  Duration timeout_;
  std::set<Address> known_;
  std::set<Address> watched_;
  std::map<Address, Instant> presumed_dead_until_;  // these are asked, but not waited for

  // As of the last survey.
  ClusterSurvey::Answers answers_;
  std::set<Address> ignorant_;           // these know of no shard yet, and keep silent about them
  std::vector<Membership> memberships_;  // the newest that any node has heard of
};

}  // namespace ikada::cli
