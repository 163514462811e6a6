#include "rescue/seeder.h"

#include "base/or_fatal.h"
#include "base/shard_ids.h"
#include "dataplane/shards/placement.h"
#include "protocol/sharding.h"
#include "storage/rows.h"

namespace ikada::rescue {
namespace {

using dataplane::NodeSettings;
using protocol::Row;

// Small, so that pages are written while they are still in the processor's cache.
constexpr size_t kSeedingPoolBytes = 16 * kMiB;
constexpr size_t kMinPoolBytesPerShard = 4 * kMiB;

// A backup's blocks overlap in their keys, so one from each old shard is being put at a time.
constexpr size_t kPoolBytesPerOldShard = 1 * kMiB;

std::vector<NodeSettings> holders_of(ShardId shard, const std::vector<NodeSettings>& nodes) {
  std::vector<NodeSettings> holders;
  const NodeSettings& any = nodes.front();
  for (const Member& founder : dataplane::founders_of(shard, any.founders, any.replicas)) {
    holders.push_back(*std::ranges::find(nodes, founder.id, &NodeSettings::id));
  }
  return holders;
}

}  // namespace

Seeder::Seeder(const std::vector<NodeSettings>& nodes, std::vector<protocol::BackupState> old,
               Version version)
    : disk_(or_fatal(UringDisk::create())), old_(std::move(old)) {
  const size_t count = nodes.front().shards;
  const size_t pool_bytes = std::max(kSeedingPoolBytes, old_.size() * kPoolBytesPerOldShard);
  for (const ShardId shard : shard_ids(count)) {
    shards_.emplace_back(*disk_, shard, holders_of(shard, nodes), version,
                         std::max(kMinPoolBytesPerShard, pool_bytes / count));
  }
}

void Seeder::add(ShardId from, Bytes rows) {
  for (; !rows.empty(); ++rows_) {
    const auto row = take_front<Row>(rows);
    if (storage::keyspace_of(row) == protocol::kSystemKeyspace) {
      add_request_id(from, row);
    } else {
      const ShardId to = protocol::shard_of(storage::TreeKey::user_part(row.key), shards_.size());
      has_repeats_ |= !shards_[to.value].put(row);
    }
  }
  for (ShardSeeder& shard : shards_) shard.write_behind();
}

// The row does not say which keys its write touched, and so which new shard a repeat will reach.
void Seeder::add_request_id(ShardId from, Row row) {
  const std::string key = storage::RequestIds::key_after_restart(
      row.key, old_[from.value].ticks / storage::MachineOptions().ticks_per_id_period);
  row.key = key;
  if (shards_.size() == old_.size()) return void(shards_[from.value].put(row));
  for (ShardSeeder& shard : shards_) shard.put(row);
}

void Seeder::finish() {
  for (ShardSeeder& shard : shards_) shard.finish();
}

}  // namespace ikada::rescue
