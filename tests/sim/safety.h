#pragma once

#include <map>
#include <set>
#include <vector>

#include "tests/sim/sim_node.h"

namespace ikada::sim {

// Checks Raft's five safety properties (Raft paper, figure 3), that a restart keeps what was called
// durable, that replicas hold equal contents at equal index, and that no member is deleted. It
// looks at one shard of a node after each of its turns, and throws Violation.
class Safety {
 public:
  Safety(const Timeline& timeline, ShardId shard) : timeline_(timeline), shard_(shard) {}

  // Before its first turn.
  void observe_start(const SimNode& node);
  void observe(const SimNode& node);

  Index committed() const { return {committed_.size()}; }
  const Membership& membership() const { return membership_; }
  uint64_t deletions() const { return deleted_.size(); }
  uint64_t elections() const { return leaders_.size(); }
  uint64_t joint_commits() const { return joint_commits_; }
  uint64_t digests_compared() const { return digests_compared_; }

 private:
  struct Committed {
    Term entry_term;
    Term by_term;  // it was committed in this term at the latest
  };

  struct Seen {
    uint64_t life = 0;
    Term term;
    bool leads = false;
    LogPosition last;
    Index commit;
    protocol::Condition condition = protocol::Condition::kHealthy;
    protocol::Digest digest;
    Incarnation incarnation;
    std::optional<LogPosition> durable;
  };

  void demand(bool holds, const char* property, const SimNode& node, Index index) const;
  void check_deletion(const SimNode& node);
  void check_members_exist() const;
  void check_vote(const SimNode& node);
  void check_election(const SimNode& node);
  void check_completeness(const SimNode& node) const;
  void check_append_only(const SimNode& node, const Seen& before) const;
  void check_matching(const SimNode& node);
  void check_commits(const SimNode& node, Index checked);
  void check_digest(const SimNode& node, const protocol::Digest& digest);
  void narrate(const SimNode& node, const Seen& before, const Seen& now) const;

  const Timeline& timeline_;
  ShardId shard_;
  Membership membership_;  // the latest that is committed
  std::set<Incarnation> deleted_;
  std::map<NodeId, Seen> seen_;
  std::map<std::pair<Incarnation, Term>, NodeId> votes_;
  std::map<Term, NodeId> leaders_;
  std::map<Term, LogPosition> before_term_;  // the entry that precedes each term's first
  std::vector<Committed> committed_;
  std::map<Index, protocol::Digest> digests_;
  uint64_t joint_commits_ = 0;
  uint64_t digests_compared_ = 0;
};

}  // namespace ikada::sim
