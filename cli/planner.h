#pragma once

// Decides which replicas go where. These are pure functions of what the cluster is like now, so a
// command that is run again after an interruption plans just what is left.

#include <cstddef>
#include <set>
#include <vector>

#include "base/ids.h"

namespace ikada::cli {

using NodeSet = std::set<NodeId>;

struct Holders {
  NodeSet voters;
  NodeSet learners;  // left by moves that did not finish, and so the cheapest places to move to

  bool operator==(const Holders&) const = default;
};

using Layout = std::vector<Holders>;  // by shard

// Makes `to` a voter and takes the replica of `from` away, in one step. Either may be none.
struct Move {
  ShardId shard;
  NodeId from;
  NodeId to;

  bool operator==(const Move&) const = default;
};

// Empties `leaving`: each of its votes goes to the least loaded of `takers` that has none in that
// shard. Where there is no such node, the shard is left with one voter fewer.
std::vector<Move> plan_drain(const Layout& layout, NodeId leaving, const NodeSet& takers);

// Gives each shard `voters` voters, as far as there are `takers` for that, and no learner. The
// takers end up within one replica of each other. Other nodes get nothing, and lose only what a
// shard has too much of.
std::vector<Move> plan_rebalance(const Layout& layout, const NodeSet& takers, size_t voters);

}  // namespace ikada::cli
