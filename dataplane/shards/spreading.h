#pragma once

#include <vector>

#include "base/ids.h"

namespace ikada::dataplane {

struct Leadership {
  NodeId leader;
  std::vector<NodeId> candidates;  // that could take it over now
};

// Who should lead each shard next. Every worker that knows the same reaches the same plan, so they
// need not confer. Carrying out plans leads to one that changes nothing, and then the numbers that
// the nodes lead are as even as the candidates allow.
std::vector<NodeId> spread_leaders(const std::vector<Leadership>& shards);

}  // namespace ikada::dataplane
