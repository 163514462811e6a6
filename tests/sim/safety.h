#pragma once

#include <map>
#include <vector>

#include "tests/sim/sim_node.h"

namespace ikada::sim {

// Checks Raft's five safety properties (Raft paper, figure 3), that a restart keeps what was called
// durable, and that replicas hold equal contents at equal index. It looks at a node after each of
// its turns, and throws Violation.
class Safety {
 public:
  explicit Safety(const Timeline& timeline) : timeline_(timeline) {}

  // Before its first turn.
  void observe_start(const SimNode& node);
  void observe(const SimNode& node);

  Index committed() const { return {committed_.size()}; }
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

  void check_vote(const SimNode& node);
  void check_election(const SimNode& node);
  void check_completeness(const SimNode& node) const;
  static void check_append_only(const SimNode& node, const Seen& before);
  void check_matching(const SimNode& node);
  void check_commits(const SimNode& node, Index checked);
  void check_digest(const SimNode& node, const protocol::Digest& digest);
  void narrate(const SimNode& node, const Seen& before, const Seen& now) const;

  const Timeline& timeline_;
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
