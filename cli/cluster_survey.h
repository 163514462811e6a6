#pragma once

#include "cli/planner.h"
#include "cli/survey.h"
#include "protocol/messages.h"

namespace ikada::cli {

// A Survey of every shard, and what they say of the nodes.
class ClusterSurvey {
 public:
  using Answers = std::map<Address, protocol::NodeFacts>;  // what each says of itself

  // A cluster has no list of its nodes but its shards' memberships.
  struct Node {
    Member member;                // with no incarnation, and as a voter if it votes in any shard
    std::vector<ShardId> shards;  // that list it
    std::vector<ShardId> leads;
  };

  // While no node has told the count of shards, there is one.
  explicit ClusterSurvey(std::vector<Survey> shards, Answers answers = {});

  const std::vector<Survey>& shards() const { return shards_; }
  const Survey& operator[](ShardId shard) const { return shards_.at(shard.value); }
  bool sharded() const { return shards_.size() > 1; }

  const Answers& answers() const { return answers_; }
  bool answers(const Member& node) const;

  // Null unless the node has a replica that answers.
  const protocol::Setup* setup_of(const Member& node) const;

  // The members, by id.
  const std::vector<Node>& nodes() const { return nodes_; }
  std::vector<Address> addresses() const;
  const Node* find(NodeId id) const;

  // Nodes that answer and that no shard lists: new, removed, or left over when replicas were
  // placed.
  std::vector<Member> idle_nodes() const;

  // Those of them that have never held a replica, and so were not removed.
  NodeSet spare_nodes() const;

  // The highest id that any node is known to have had.
  NodeId newest_id() const;

  // The most voters that any shard has, which is what all should have.
  size_t replicas() const;

  // The members that are up, and so can be given replicas. Standing learners are left out.
  NodeSet takers() const;

  // Whether it is a learner of every shard, as `member add --learner` leaves it.
  bool is_standing_learner(NodeId id) const;

  // As it will be once the changes that are under way have settled.
  Layout layout() const;

  std::vector<ShardId> leaderless() const;
  bool has_any_leader() const { return leaderless().size() < shards_.size(); }
  size_t tolerated_failures() const;

  // For people. There must be a shard without a leader.
  std::string why_no_leader() const;

 private:
  std::vector<Survey> shards_;
  Answers answers_;
  std::vector<Node> nodes_;
};

}  // namespace ikada::cli
