#include "rescue/shard_seeder.h"

#include <deque>

#include "base/or_fatal.h"
#include "dataplane/node_files.h"
#include "dataplane/worker_options.h"
#include "storage/rows.h"

namespace ikada::rescue {
namespace {

constexpr LogPosition kFirstEntry{Term{1}, Index{1}};

}  // namespace

ShardSeeder::ShardSeeder(UringDisk& disk, ShardId shard,
                         const std::vector<dataplane::NodeSettings>& holders, Version version,
                         size_t pool_bytes)
    : ledger_{.version = version} {
  dataplane::ReplicaOptions like = dataplane::worker_options(holders.front(), 0, 1).replica;
  log_options_ = like.log;
  std::vector<File*> page_files;
  for (const dataplane::NodeSettings& node : holders) {
    const ReplicaId id{node.cluster, node.id, shard};
    like.id = id;
    const auto files = or_fatal(dataplane::create_replica(disk, node, like));
    nodes_.push_back({id, node.address, files});
    page_files.push_back(&files.pages.file);
  }
  // Until finish(), every file is a copy of the first node's.
  pages_.emplace(disk, std::move(page_files));
  store_.emplace(
      DiskFile{*pages_, *pages_}, nodes_.front().id,
      storage::StoreOptions{.pool_bytes = pool_bytes, .spare_bytes = like.store.spare_bytes},
      random_);
}

void ShardSeeder::turn() {
  store_->poll({});
  if (store_->growth_refused()) throw Fatal("the disk has no room to grow " + store_->name());
  store_->flush({});
}

void ShardSeeder::until(auto done) {
  while (!done()) {
    pages_->wait_for_one();
    turn();
  }
}

bool ShardSeeder::put(const protocol::Row& row) {
  const uint64_t before = store_->tree().root().keys;
  until([&] { return store_->tree().put(row.key, {ledger_.version, row.value}); });
  const bool is_new = store_->tree().root().keys > before;
  if (is_new && storage::keyspace_of(row) == protocol::kSystemKeyspace) ++ledger_.system_keys;
  return is_new;
}

void ShardSeeder::write_behind() {
  pages_->poll();
  turn();
  pages_->poll();
}

void ShardSeeder::finish() {
  until([&] { return store_->begin_checkpoint(kFirstEntry.index, storage::state_of(ledger_)); });
  until([&] { return !store_->checkpointing(); });
  pages_->wait_for_all();
  for (const Node& node : nodes_) {
    TwinRecord(node.files.pages, storage::kFormat, nodes_.front().id).hand_over_now(node.id);
  }
  start_logs();
}

void ShardSeeder::start_logs() {
  std::deque<wal::Log> logs;
  Membership membership{.index = kFirstEntry.index, .newest_id = nodes_.back().id.node};
  for (const Node& node : nodes_) {
    const wal::Log& log = logs.emplace_back(node.files.log, node.id, log_options_);
    membership.members.push_back({node.id.node, node.address, log.incarnation()});
  }
  for (wal::Log& log : logs) {
    log.restart(kFirstEntry, membership);
    log.save_vote({kFirstEntry.term, {}});
    log.close(kFirstEntry.index);
  }
}

}  // namespace ikada::rescue
