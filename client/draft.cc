#include "client/draft.h"

#include "client/split_txn.h"
#include "protocol/sharding.h"

namespace ikada::client {

void Draft::note_scan(const KeyRange& range, std::span<const KeyValue> rows) {
  const protocol::Access access{range.begin, protocol::bounded(range.end)};
  const auto version_in = [&](ShardId shard) { return *snapshot_.pins.at(shard).version; };
  if (const std::optional<ShardId> sole = protocol::shard_of(access, snapshot_.shards)) {
    scans_.if_unchanged(range, rows.size(), version_in(*sole).value);
    return;
  }
  std::vector<uint64_t> keys(snapshot_.shards);
  for (const KeyValue& row : rows) ++keys[protocol::shard_of(row.key, keys.size()).value];
  for (ShardId shard; shard.value < snapshot_.shards; ++shard.value) {
    encode_onto(scans_.placed_guards_,
                PlacedGuard{shard, {range.begin, range.end, keys[shard.value], version_in(shard)}});
  }
}

Txn Draft::as_txn() const {
  Txn txn = scans_;
  for (const auto& [key, version] : versions_) txn.if_version(key, version);
  for (const auto& [begin, end] : writes_.ranges())
    txn.del_range({std::string(begin), std::string(end)});
  for (const auto& [key, value] : writes_.keys()) {
    if (value) {
      txn.put(key, *value);
    } else {
      txn.del(key);
    }
  }
  return txn;
}

}  // namespace ikada::client
