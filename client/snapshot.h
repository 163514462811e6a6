#pragma once

#include <map>
#include <optional>

#include "base/address.h"
#include "base/ids.h"

namespace ikada::client {

// A read snapshot: a version pinned in each shard, by the first read from that shard. It must
// outlive the reads that use it.
struct Snapshot {
  struct Pin {
    uint64_t id = 0;
    std::optional<Version> version;
    std::optional<Address> replica;
    bool in_doubt = false;  // see protocol::ReadReply
    size_t silences = 0;    // in a row, of its replica
  };

  Pin& pin(ShardId shard) { return pins.try_emplace(shard, Pin{id}).first->second; }

  // Whether all that was read from it was true at one moment.
  bool is_one_moment() const {
    return is_cut || pins.empty() || (pins.size() == 1 && !pins.begin()->second.in_doubt);
  }

  // None unless just one shard has been read, since versions compare only within a shard.
  std::optional<Version> version() const {
    return pins.size() == 1 ? pins.begin()->second.version : std::nullopt;
  }

  uint64_t id = 0;      // 0 pins nothing, and only gathers the replies' doubts
  uint16_t shards = 1;  // in the cluster; set by a scan
  bool is_cut = false;
  std::map<ShardId, Pin> pins;
};

}  // namespace ikada::client
