#pragma once

#include "base/io/uring_disk.h"
#include "dataplane/node.h"
#include "dataplane/replica/options.h"
#include "rescue/mirror.h"

namespace ikada::rescue {

// Writes the log and pages of every node of a new cluster, as if they had founded it, committed one
// entry that put all the rows, and stopped. Every call blocks, and throws Fatal if it cannot write.
class Seeder {
 public:
  // The nodes have no files yet. Every row gets `version`. Request ids expire by `ticks`.
  Seeder(const std::vector<dataplane::NodeSettings>& nodes, Version version, uint64_t ticks);
  Seeder(const Seeder&) = delete;
  Seeder& operator=(const Seeder&) = delete;
  ~Seeder() { disk_->drain(); }

  // Takes Rows that are storable and have new keys. It is fastest if they come in key order.
  void add(Bytes rows);

  // Makes it all durable.
  void finish();

  uint64_t rows() { return store_->tree().root().keys; }

 private:
  struct Node {
    ReplicaId id;
    Address address;
    dataplane::ReplicaFiles files;
  };

  void until(auto done);
  void turn();
  void start_logs();

  std::unique_ptr<UringDisk> disk_;
  std::vector<Node> nodes_;
  storage::Ledger ledger_;
  Random random_{fresh_seed()};
  std::optional<Mirror> pages_;
  std::optional<storage::Store> store_;
};

}  // namespace ikada::rescue
