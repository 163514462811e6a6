#pragma once

#include "base/random.h"
#include "dataplane/replica/options.h"
#include "dataplane/shards/folders.h"

namespace ikada::dataplane {

// Makes, finds and deletes replicas' files, so that a crash at any step leaves a replica either
// whole or gone. Two empty files record which: a replica is held while it has `started` and lacks
// `dropped`. So files that are merely missing, as on a disk that is not mounted, are never taken
// for a replica that was deleted. Every call blocks.
class Shelf {
 public:
  enum class State : uint8_t { kNeverHeld, kHeld, kDropped };

  explicit Shelf(Folders& folders) : folders_(folders) {}

  State state_of(ShardId shard) const;

  // Of a replica that is held.
  [[nodiscard]] Expected<ReplicaFiles> open(ShardId shard);

  // Makes a blank replica of a shard that is not held. See Member for `since`.
  [[nodiscard]] Expected<ReplicaFiles> create(const ReplicaOptions& options, Index since,
                                              Random& random);

  // Also finishes a deletion that a crash cut short.
  [[nodiscard]] Expected<> drop(ShardId shard);

 private:
  Expected<File*> open_file(ShardFile file);
  Expected<> mark(ShardFile marker);
  Expected<> remove_data(ShardId shard);

  Folders& folders_;
};

}  // namespace ikada::dataplane
