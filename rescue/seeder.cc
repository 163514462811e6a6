#include "rescue/seeder.h"

#include <deque>

#include "dataplane/node_files.h"
#include "storage/rows.h"

namespace ikada::rescue {
namespace {

constexpr LogPosition kFirstEntry{Term{1}, Index{1}};

// Small, so that pages are written while they are still in the processor's cache.
constexpr size_t kPoolBytes = 16 * kMiB;

template <class T>
T value_or_fatal(Expected<T> result) {
  if (!result) throw Fatal(result.error().message);
  return *std::move(result);
}

}  // namespace

Seeder::Seeder(const std::vector<dataplane::NodeSettings>& nodes, Version version, uint64_t ticks)
    : disk_(value_or_fatal(UringDisk::create())), ledger_{.version = version, .ticks = ticks} {
  std::vector<File*> page_files;
  for (const dataplane::NodeSettings& node : nodes) {
    const ReplicaId id{node.cluster, node.id, {}};
    const auto files = value_or_fatal(dataplane::create_replica(*disk_, node, {.id = id}));
    nodes_.push_back({id, node.address, files});
    page_files.push_back(&files.pages.file);
  }
  // Until finish(), every file is a copy of the first node's.
  pages_.emplace(*disk_, std::move(page_files));
  store_.emplace(DiskFile{*pages_, *pages_}, nodes_.front().id,
                 storage::StoreOptions{.pool_bytes = kPoolBytes}, random_);
}

void Seeder::turn() {
  store_->poll({});
  if (store_->growth_refused()) throw Fatal("the disk has no room to grow " + store_->name());
  store_->flush({});
}

void Seeder::until(auto done) {
  while (!done()) {
    pages_->wait_for_one();
    turn();
  }
}

void Seeder::add(Bytes rows) {
  while (!rows.empty()) {
    const auto row = take_front<protocol::Row>(rows);
    until([&] { return store_->tree().put(row.key, {ledger_.version, row.value}); });
    if (storage::keyspace_of(row) == protocol::kSystemKeyspace) ++ledger_.system_keys;
  }
  pages_->poll();
  turn();
  pages_->poll();
}

void Seeder::finish() {
  until([&] { return store_->begin_checkpoint(kFirstEntry.index, storage::state_of(ledger_)); });
  until([&] { return !store_->checkpointing(); });
  pages_->wait_for_all();
  for (const Node& node : nodes_) {
    TwinRecord(node.files.pages, storage::kFormat, nodes_.front().id).hand_over_now(node.id);
  }
  start_logs();
}

void Seeder::start_logs() {
  std::deque<wal::Log> logs;
  Membership membership{.index = kFirstEntry.index, .newest_id = nodes_.back().id.node};
  for (const Node& node : nodes_) {
    const wal::Log& log = logs.emplace_back(node.files.log, node.id, wal::Options{});
    membership.members.push_back({node.id.node, node.address, log.incarnation()});
  }
  for (wal::Log& log : logs) {
    log.restart(kFirstEntry, membership);
    log.save_vote({kFirstEntry.term, {}});
    log.close(kFirstEntry.index);
  }
}

}  // namespace ikada::rescue
