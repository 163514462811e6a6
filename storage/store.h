#pragma once

#include "base/random.h"
#include "storage/checkpointer.h"
#include "storage/scrubber.h"
#include "storage/tree.h"

namespace ikada::storage {

struct StoreOptions {
  size_t pool_bytes = 0;  // of the frames that it takes for itself, unless it is given any

  // Free space that is kept ready in the file, so that a full disk is found well before it matters.
  size_t spare_bytes = 64 * kMiB;

  Duration scrub_interval = 100ms;

  FrameStock* shared_frames = nullptr;
};

// The pages file: the tree, its buffer pool, its checkpoints and its space. Only create() and the
// constructor block. The disk must be idle before a Store is destroyed.
class Store {
 public:
  static void create(DiskFile file, ReplicaId owner) { Checkpointer::create(file, owner); }

  // Opens the last checkpoint. If that is damaged, the store opens empty with damage() set.
  Store(DiskFile file, ReplicaId owner, const StoreOptions& options, Random& random);

  const std::string& name() const { return file_.name(); }
  Tree& tree() { return tree_; }

  // What reads may see. Null while the store is damaged.
  const Root* readable_root() const;

  const Checkpoint& checkpoint() const { return *checkpointer_.current(); }
  bool checkpointing() const { return checkpointer_.busy(); }
  bool reads_are_saturated() const { return pool_.reads_are_saturated(); }
  uint64_t file_bytes() const { return allocator_.capacity() * kPageBytes; }
  size_t dirty_bytes() const { return pool_.dirty_pages() * kPageBytes; }
  const PoolCounts& pool_counts() const { return pool_.counts(); }

  // Starts a checkpoint of the tree as it stands. False if one is under way or there is no room.
  [[nodiscard]] bool begin_checkpoint(Index index, std::string state);

  // The last checkpoint, whose pages stay readable for as long as the result is held.
  std::shared_ptr<const Checkpoint> pin();

  // Whether a request can be applied to its end, and a checkpoint with this much state follow it.
  bool has_room_to_apply(size_t state_bytes) const;

  // Whether this many pages are free beyond the usual spare. If not, the file grows until they are.
  bool seek_room(uint64_t pages);
  uint64_t used_pages() const { return allocator_.capacity() - allocator_.available(); }
  bool growth_refused() const { return growth_refused_; }
  bool disk_full() const { return growth_refused_ && allocator_.available() < spare_pages_; }

  // Empties the tree so that a snapshot can be put into it; the next checkpoint completes the
  // rebuild. Until then the last checkpoint stays whole. Not while checkpointing().
  void begin_rebuild();

  // Makes room for a rebuild by giving up the last checkpoint.
  void give_up_checkpoint();

  bool rebuilding() const { return rebuilding_; }

  // Empty, or what was found damaged. Only a rebuild that begins afterwards clears it.
  const std::string& damage() const { return damage_; }
  void note_damage(const Damage& damage);

  // Takes in what the disk has finished. Throws Damage.
  void poll(Instant now);

  // Starts the writes, and the growth of the file, that are due.
  void flush(Instant now);

  // Changes whenever something that had to wait may now succeed.
  uint64_t events() const { return pool_.events() + events_; }

 private:
  Generation recover(Random& random);
  void finish_growing(Instant now);

  File& file_;
  uint64_t spare_pages_;
  std::string damage_;
  Allocator allocator_;
  Checkpointer checkpointer_;
  std::unique_ptr<FrameStock> own_frames_;
  BufferPool pool_;
  Tree tree_;
  Scrubber scrubber_;

  size_t pins_ = 0;
  bool rebuilding_ = false;
  bool emptying_ = false;
  bool damaged_since_rebuild_ = false;
  uint64_t events_ = 0;

  Io growth_;
  uint64_t sought_pages_ = 0;
  uint64_t growing_to_ = 0;
  bool growth_refused_ = false;
  Instant retry_growth_at_;
};

}  // namespace ikada::storage
