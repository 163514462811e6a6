#pragma once

#include "base/shard_ids.h"
#include "dataplane/node_files.h"

namespace ikada::rescue {

// The shards of which a stopped node has, or should have, a replica.
inline std::vector<ShardId> shards_held_by(const dataplane::NodeSettings& node) {
  using enum dataplane::FileKind;
  std::vector<ShardId> held;
  for (const ShardId shard : shard_ids(kMaxShards)) {
    const auto has = [&](dataplane::FileKind kind) { return exists(path_of(node, {kind, shard})); };
    if (!has(kDropped) && (has(kStarted) || has(kLog) || has(kPages))) held.push_back(shard);
  }
  return held;
}

}  // namespace ikada::rescue
