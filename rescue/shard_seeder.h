#pragma once

#include "base/io/uring_disk.h"
#include "dataplane/node.h"
#include "dataplane/replica/options.h"
#include "protocol/messages.h"
#include "rescue/mirror.h"

namespace ikada::rescue {

// Writes the log and pages of every replica of one new shard, as if they had founded it, committed
// one entry that put all the rows, and stopped. Every call blocks, and throws Fatal if it cannot
// write. The disk must be idle before it is destroyed.
class ShardSeeder {
 public:
  // `holders` have no files of the shard yet. Every row gets `version`.
  ShardSeeder(UringDisk& disk, ShardId shard, const std::vector<dataplane::NodeSettings>& holders,
              Version version, size_t pool_bytes);
  ShardSeeder(const ShardSeeder&) = delete;
  ShardSeeder& operator=(const ShardSeeder&) = delete;

  // Takes a storable row, and returns whether its key is new. It is fastest in key order.
  bool put(const protocol::Row& row);

  // Starts the writes that are due, so that they overlap with the next puts.
  void write_behind();

  // Makes it all durable.
  void finish();

 private:
  struct Node {
    ReplicaId id;
    Address address;
    dataplane::ReplicaFiles files;
  };

  void until(auto done);
  void turn();
  void start_logs();

  std::vector<Node> nodes_;
  wal::Options log_options_;
  storage::Ledger ledger_;
  Random random_{fresh_seed()};
  std::optional<Mirror> pages_;
  std::optional<storage::Store> store_;
};

}  // namespace ikada::rescue
