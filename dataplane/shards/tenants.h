#pragma once

#include <memory>

#include "dataplane/shards/options.h"
#include "dataplane/shards/shelf.h"
#include "dataplane/shards/tenant.h"

namespace ikada::dataplane {

// The replicas that one worker holds. They come at the node's first start or on an admin's word,
// and go once a committed membership shows that they can never again be members.
class Tenants {
 public:
  Tenants(const WorkerOptions& options, Folders& folders, Commons commons)
      : options_(options),
        shelf_(folders),
        commons_(commons),
        frames_(options.replica.store.pool_bytes / storage::FrameStock::kBytesPerFrame) {}

  // Blocks while they recover. Throws Fatal.
  void open_all();

  Tenant* find(ShardId shard) const { return tenants_[shard.value].get(); }
  ShardSet held() const { return held_; }

  // Answers an AddReplica with the learner. It blocks for a few syncs.
  [[nodiscard]] Expected<Member> add(ShardId shard, Index based_on);

  // Deletes the replica if the Atlas proves that it is out for good. It blocks for a few syncs.
  void drop_if_removed(ShardId shard);

 private:
  ReplicaOptions options_for(ShardId shard) const;
  bool is_held_from_the_start(ShardId shard) const;
  void move_in(ShardId shard, Expected<ReplicaFiles> files);
  void drop(ShardId shard);
  Member as_learner(const Replica& replica) const;
  bool is_removed(const Replica& replica) const;

  const WorkerOptions& options_;
  Shelf shelf_;
  Commons commons_;
  storage::FrameStock frames_;
  std::array<std::unique_ptr<Tenant>, kMaxShards> tenants_;
  ShardSet held_;
};

}  // namespace ikada::dataplane
