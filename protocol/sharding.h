#pragma once

// Which shard holds a key. Stored data depends on this, so it can never change.

#include "protocol/access.h"
#include "protocol/messages.h"

namespace ikada::protocol {

// What lies between the first '{' and the next '}'. Empty if the key has no such pair.
Bytes tag_of(Bytes key);

// By the key's tag or, if that is empty, by the whole key.
ShardId shard_of(Bytes key, size_t shards);

// The one shard that can hold the keys accessed, if there is just one. A range keeps to one shard
// when all its keys start alike, up to the end of a tag.
std::optional<ShardId> shard_of(const Access& access, size_t shards);

// Whether every single key that a well-formed request names is this shard's.
bool belongs_to(const Write& write, ShardId shard, size_t shards);
bool belongs_to(const Read& read, ShardId shard, size_t shards);

}  // namespace ikada::protocol
