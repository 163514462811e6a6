#include "cli/planner.h"

#include <algorithm>
#include <limits>
#include <ranges>

namespace ikada::cli {
namespace {

std::vector<NodeId> without(const NodeSet& nodes, const NodeSet& others) {
  std::vector<NodeId> rest;
  std::ranges::set_difference(nodes, others, std::back_inserter(rest));
  return rest;
}

// The layout that is aimed at. Only its difference from the present one becomes moves, so no
// replica is moved twice however often the plan changes its mind.
class Target {
 public:
  Target(const Layout& present, const NodeSet& takers)
      : present_(present), takers_(takers), planned_(present) {}

  Holders& operator[](size_t shard) { return planned_[shard]; }

  // Returns whether there was a node to take it.
  bool add_voter(size_t shard) {
    const std::vector<NodeId> free = without(takers_, planned_[shard].voters);
    if (free.empty()) return false;
    seat(shard, std::ranges::min(free, {}, [&](NodeId node) {
           return std::pair(!has_copy(node, shard), load(node));
         }));
    return true;
  }

  void drop_voter(size_t shard) {
    NodeSet& voters = planned_[shard].voters;
    voters.erase(std::ranges::max(
        voters, {}, [&](NodeId node) { return std::pair(!takers_.contains(node), load(node)); }));
  }

  // Returns false once the takers are level.
  bool level_once() {
    if (takers_.empty()) return false;
    const NodeId giver = std::ranges::max(takers_, {}, [&](NodeId node) { return load(node); });
    const NodeId taker = std::ranges::min(takers_, {}, [&](NodeId node) { return load(node); });
    if (load(giver) <= load(taker) + 1) return false;

    // The giver holds more shards than the taker, so one of them is possible.
    const size_t shard = std::ranges::min(std::views::iota(size_t{0}, planned_.size()), {},
                                          [&](size_t any) { return cost(any, giver, taker); });
    planned_[shard].voters.erase(giver);
    seat(shard, taker);
    return true;
  }

  // Learners are dropped first, since they only take up room.
  std::vector<Move> moves() const {
    std::vector<Move> moves;
    for (size_t n = 0; n < planned_.size(); ++n) {
      const ShardId shard{static_cast<uint16_t>(n)};
      for (const NodeId learner : without(present_[n].learners, planned_[n].learners)) {
        if (!planned_[n].voters.contains(learner)) moves.push_back({shard, learner, {}});
      }
      std::vector<NodeId> out = without(present_[n].voters, planned_[n].voters);
      std::vector<NodeId> in = without(planned_[n].voters, present_[n].voters);
      out.resize(std::max(out.size(), in.size()));
      in.resize(out.size());
      for (size_t i = 0; i < out.size(); ++i) moves.push_back({shard, out[i], in[i]});
    }
    return moves;
  }

 private:
  size_t load(NodeId node) const {
    return std::ranges::count_if(planned_,
                                 [&](const Holders& shard) { return shard.voters.contains(node); });
  }

  bool has_copy(NodeId node, size_t shard) const {
    return present_[shard].voters.contains(node) || present_[shard].learners.contains(node);
  }

  void seat(size_t shard, NodeId node) {
    planned_[shard].voters.insert(node);
    planned_[shard].learners.erase(node);
  }

  // The copies that it adds, and then how much of the shard is on the move already.
  std::pair<int, size_t> cost(size_t shard, NodeId giver, NodeId taker) const {
    const NodeSet& voters = planned_[shard].voters;
    if (!voters.contains(giver) || voters.contains(taker)) {
      return {std::numeric_limits<int>::max(), 0};
    }
    return {(has_copy(taker, shard) ? 0 : 1) - (has_copy(giver, shard) ? 0 : 1),
            without(voters, present_[shard].voters).size()};
  }

  const Layout& present_;
  const NodeSet& takers_;
  Layout planned_;
};

}  // namespace

std::vector<Move> plan_drain(const Layout& layout, NodeId leaving, const NodeSet& takers) {
  NodeSet staying = takers;
  staying.erase(leaving);
  Target target(layout, staying);
  for (size_t shard = 0; shard < layout.size(); ++shard) {
    target[shard].learners.erase(leaving);
    if (target[shard].voters.erase(leaving) > 0) target.add_voter(shard);
  }
  return target.moves();
}

std::vector<Move> plan_rebalance(const Layout& layout, const NodeSet& takers, size_t voters) {
  Target target(layout, takers);
  for (size_t shard = 0; shard < layout.size(); ++shard) {
    target[shard].learners.clear();
    while (target[shard].voters.size() > voters) target.drop_voter(shard);
    while (target[shard].voters.size() < voters && target.add_voter(shard)) {
    }
  }
  while (target.level_once()) {
  }
  return target.moves();
}

}  // namespace ikada::cli
