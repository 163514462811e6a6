#include "protocol/sharding.h"

#include "base/crc32c.h"
#include "protocol/two_phase.h"

namespace ikada::protocol {

Bytes tag_of(Bytes key) {
  const size_t open = key.find('{');
  const size_t close = open == Bytes::npos ? open : key.find('}', open);
  return close == Bytes::npos ? Bytes() : key.substr(open + 1, close - open - 1);
}

ShardId shard_of(Bytes key, size_t shards) {
  if (shards == 1) return {};
  const Bytes tag = tag_of(key);
  // A CRC is linear, so keys that differ in a pattern could share a few of its bits. The
  // multiplication by 2^32 / phi mixes them all into the highest, which are the ones used.
  const uint32_t hash = crc32c(tag.empty() ? key : tag) * 0x9e3779b1U;
  return {static_cast<uint16_t>((hash * uint64_t{shards}) >> 32)};
}

std::optional<ShardId> shard_of(const Access& access, size_t shards) {
  if (access.end && shards > 1) {
    const Bytes tag = tag_of(access.begin);
    if (tag.empty()) return {};
    const Bytes before_close(access.begin.begin(), tag.end());
    // "{a}" up to "{a~" is how all keys with that prefix are asked for.
    const Bytes rest = access.end->substr(std::min(before_close.size(), access.end->size()));
    if (!access.end->starts_with(before_close) || rest > "~") return {};
  }
  return shard_of(access.begin, shards);
}

bool belongs_to(const Write& write, ShardId shard, size_t shards) {
  const auto is_here = [&](const Access& access) {
    return access.end || shard_of(access.begin, shards) == shard;
  };
  return shards == 1 || all_decoded<Operation>(write.operations.bytes, [&](const Operation& one) {
           if (const std::optional<Bytes> key = key_in(one)) return is_here({*key});
           return all_accesses(transaction_in(one).value_or(Transact{}), is_here);
         });
}

bool belongs_to(const Read& read, ShardId shard, size_t shards) {
  const auto* get = std::get_if<Get>(&read.query);
  return shards == 1 || get == nullptr || all_decoded<Bytes>(get->keys.bytes, [&](Bytes key) {
           return shard_of(key, shards) == shard;
         });
}

}  // namespace ikada::protocol
