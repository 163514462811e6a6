#pragma once

#include <algorithm>
#include <vector>

#include "base/membership.h"

namespace ikada::dataplane {

// Which of a new cluster's nodes found a shard, in order of id. Replicas are dealt out like cards,
// so no node has two more than another. With `replicas` of 0, every node has every shard.
inline std::vector<Member> founders_of(ShardId shard, const std::vector<Member>& nodes,
                                       size_t replicas) {
  if (replicas == 0 || replicas >= nodes.size()) return nodes;
  std::vector<Member> founders;
  founders.reserve(replicas);
  for (size_t copy = 0; copy < replicas; ++copy) {
    founders.push_back(nodes[(shard.value * replicas + copy) % nodes.size()]);
  }
  std::ranges::sort(founders, {}, &Member::id);
  return founders;
}

}  // namespace ikada::dataplane
