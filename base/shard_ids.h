#pragma once

#include <cstddef>
#include <vector>

#include "base/ids.h"

namespace ikada {

// The shards of a cluster that has `count`, in order. It allocates.
inline std::vector<ShardId> shard_ids(size_t count) {
  std::vector<ShardId> ids(count);
  for (size_t n = 0; n < count; ++n) ids[n] = {static_cast<uint16_t>(n)};
  return ids;
}

}  // namespace ikada
