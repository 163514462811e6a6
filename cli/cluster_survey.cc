#include "cli/cluster_survey.h"

#include <algorithm>

#include "cli/text.h"

namespace ikada::cli {

ClusterSurvey::ClusterSurvey(std::vector<Survey> shards, Answers answers)
    : shards_(std::move(shards)), answers_(std::move(answers)) {
  if (shards_.empty()) shards_.emplace_back(Survey::Answers{});
  std::map<NodeId, Node> by_id;
  for (const Survey& shard : shards_) {
    for (const Member& member : shard.membership().members) {
      Node& node = by_id[member.id];
      if (node.shards.empty()) node.member = {member.id, member.address, {}, member.seat};
      if (sharded() && member.votes()) node.member.seat = Seat::kVoter;
      // The shards disagree while a node changes its address.
      if (this->answers(member)) node.member.address = member.address;
      node.shards.push_back(shard.id());
      if (shard.has_leader() && shard.leader().node == member.id) node.leads.push_back(shard.id());
    }
  }
  for (auto& [id, node] : by_id) nodes_.push_back(std::move(node));
}

bool ClusterSurvey::answers(const Member& node) const {
  const auto found = answers_.find(node.address);
  return found != answers_.end() && found->second.id == node.id;
}

const protocol::Setup* ClusterSurvey::setup_of(const Member& node) const {
  for (const Survey& shard : shards_) {
    const protocol::ReplicaStatus* status = shard.at(node.address);
    if (status != nullptr && status->node == node.id) return &status->setup;
  }
  return nullptr;
}

std::vector<Address> ClusterSurvey::addresses() const {
  std::vector<Address> all(nodes_.size());
  std::ranges::transform(nodes_, all.begin(), [](const Node& node) { return node.member.address; });
  return all;
}

const ClusterSurvey::Node* ClusterSurvey::find(NodeId id) const {
  const auto found = std::ranges::find(nodes_, id, [](const Node& node) { return node.member.id; });
  return found == nodes_.end() ? nullptr : &*found;
}

std::vector<Member> ClusterSurvey::idle_nodes() const {
  std::vector<Member> idle;
  for (const auto& [address, node] : answers_) {
    if (find(node.id) == nullptr) idle.push_back({node.id, address});
  }
  return idle;
}

NodeSet ClusterSurvey::spare_nodes() const {
  NodeSet ids;
  for (const Member& node : idle_nodes()) {
    const auto predates = [&](const Survey& shard) {
      return shard.membership().newest_id < node.id;
    };
    if (std::ranges::all_of(shards_, predates)) ids.insert(node.id);
  }
  return ids;
}

NodeId ClusterSurvey::newest_id() const {
  NodeId newest;
  for (const Survey& shard : shards_) newest = std::max(newest, shard.membership().newest_id);
  for (const auto& [address, node] : answers_) newest = std::max(newest, node.id);
  return newest;
}

size_t ClusterSurvey::replicas() const {
  size_t most = 0;
  for (const Holders& shard : layout()) most = std::max(most, shard.voters.size());
  return most;
}

NodeSet ClusterSurvey::takers() const {
  NodeSet ids;
  for (const Node& node : nodes_) {
    if (answers(node.member) && !is_standing_learner(node.member.id)) ids.insert(node.member.id);
  }
  return ids;
}

bool ClusterSurvey::is_standing_learner(NodeId id) const {
  const Node* node = find(id);
  return node != nullptr && !node->member.votes() && node->shards.size() == shards_.size();
}

Layout ClusterSurvey::layout() const {
  Layout layout;
  for (const Survey& shard : shards_) {
    Holders& holders = layout.emplace_back();
    for (const Member& member : shard.membership().settled().members) {
      (member.votes() ? holders.voters : holders.learners).insert(member.id);
    }
  }
  return layout;
}

std::vector<ShardId> ClusterSurvey::leaderless() const {
  std::vector<ShardId> ids;
  for (const Survey& shard : shards_) {
    if (!shard.has_leader()) ids.push_back(shard.id());
  }
  return ids;
}

size_t ClusterSurvey::tolerated_failures() const {
  return std::ranges::min_element(shards_, {}, &Survey::tolerated_failures)->tolerated_failures();
}

std::string ClusterSurvey::why_no_leader() const {
  const std::vector<ShardId> ids = leaderless();
  if (!sharded() || answers_.empty()) return shards_.front().why_no_leader();
  const auto founding = std::ranges::find_if(shards_, &Survey::founding);
  if (founding != shards_.end()) return founding->why_no_leader();
  return fmt::format("there is no leader in {}; a majority of a shard's voters must be up",
                     shards_text(ids));
}

}  // namespace ikada::cli
