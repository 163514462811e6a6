#pragma once

#include <deque>

#include "rescue/shard_seeder.h"

namespace ikada::rescue {

// Deals an old cluster's rows out to the shards of a new one, which may have another count, in
// memory that does not depend on the rows. Every call blocks, and throws Fatal if it cannot write.
class Seeder {
 public:
  // The nodes have no files yet. `old` has the state of each old shard. Every row gets `version`.
  Seeder(const std::vector<dataplane::NodeSettings>& nodes, std::vector<protocol::BackupState> old,
         Version version);
  Seeder(const Seeder&) = delete;
  Seeder& operator=(const Seeder&) = delete;
  ~Seeder() { disk_->drain(); }

  // Takes storable Rows of the old shard `from`.
  void add(ShardId from, Bytes rows);

  // Makes it all durable.
  void finish();

  uint64_t rows() const { return rows_; }

  // Whether a user's key came twice.
  bool has_repeats() const { return has_repeats_; }

 private:
  void add_request_id(ShardId from, protocol::Row row);

  std::unique_ptr<UringDisk> disk_;
  std::vector<protocol::BackupState> old_;
  std::deque<ShardSeeder> shards_;
  uint64_t rows_ = 0;
  bool has_repeats_ = false;
};

}  // namespace ikada::rescue
