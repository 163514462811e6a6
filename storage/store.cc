#include "storage/store.h"

namespace ikada::storage {
namespace {

constexpr Duration kRetryWhenFull = 200ms;

// The file grows by this share of the spare space, and applying stops when only as much is left.
constexpr uint64_t kSpareShare = 4;

}  // namespace

Store::Store(DiskFile file, ReplicaId owner, const StoreOptions& options, Random& random)
    : file_(file.file),
      spare_pages_(options.spare_bytes / kPageBytes),
      checkpointer_(file, owner, allocator_),
      own_frames_(
          options.shared_frames != nullptr
              ? nullptr
              : std::make_unique<FrameStock>(options.pool_bytes / FrameStock::kBytesPerFrame)),
      pool_(file_, allocator_, own_frames_ ? *own_frames_ : *options.shared_frames,
            recover(random)),
      tree_(pool_, checkpoint().root),
      scrubber_(file_, allocator_, options.scrub_interval) {}

Generation Store::recover(Random& random) {
  allocator_.grow_to(file_.size() / kPageBytes);
  try {
    return checkpointer_.recover();
  } catch (const Damage& damage) {
    damage_ = damage.what();
    // The generations that the file holds are unknown, and very unlikely to be near this one.
    return {random.next() / 4};
  }
}

const Root* Store::readable_root() const {
  if (!damage_.empty()) return nullptr;
  return rebuilding_ ? &checkpoint().root : &tree_.root();
}

bool Store::begin_checkpoint(Index index, std::string state) {
  if (checkpointing() || allocator_.available() < checkpointer_.meta_pages_needed(state.size())) {
    return false;
  }
  checkpointer_.begin({index, tree_.root(), std::move(state)}, pool_);
  return true;
}

std::shared_ptr<const Checkpoint> Store::pin() {
  ++pins_;
  allocator_.pin();
  const auto unpin = [this, keep_alive = checkpointer_.current()](const Checkpoint*) {
    if (--pins_ == 0) allocator_.unpin_all();
    ++events_;
  };
  return {&checkpoint(), unpin};
}

bool Store::has_room_to_apply(size_t state_bytes) const {
  return allocator_.available() >=
         spare_pages_ / kSpareShare + checkpointer_.meta_pages_needed(state_bytes);
}

bool Store::seek_room(uint64_t pages) {
  if (allocator_.available() >= spare_pages_ / 2 + pages) return true;
  sought_pages_ = std::max(sought_pages_, pages);
  return false;
}

void Store::begin_rebuild() {
  IKADA_ASSERT(!checkpointing());
  pool_.discard_dirty();
  allocator_.free_all();
  checkpointer_.forget_meta_pages();
  tree_.abandon();
  rebuilding_ = true;
  damaged_since_rebuild_ = false;
}

void Store::give_up_checkpoint() {
  IKADA_ASSERT(rebuilding_);
  if (checkpoint().root.height == 0) return;
  checkpointer_.begin_emptying(pool_.newest());
  emptying_ = true;
}

void Store::note_damage(const Damage& damage) {
  damage_ = damage.what();
  damaged_since_rebuild_ = true;
}

void Store::poll(Instant now) {
  pool_.poll();
  finish_growing(now);
  if (checkpointer_.poll(pool_)) {
    ++events_;
    scrubber_.note_new_checkpoint();
    if (std::exchange(emptying_, false)) return;
    if (std::exchange(rebuilding_, false) && !damaged_since_rebuild_) damage_.clear();
  }
  if (damage_.empty() && !rebuilding_) scrubber_.poll(now);
}

void Store::finish_growing(Instant now) {
  if (growth_.pending || growing_to_ == 0) return;
  ++events_;
  growth_refused_ = growth_.failed;
  if (growth_refused_) retry_growth_at_ = now + kRetryWhenFull;
  if (!growth_refused_) allocator_.grow_to(growing_to_);
  growing_to_ = 0;
}

void Store::flush(Instant now) {
  pool_.write_back();
  pool_.touch_ahead();
  if (allocator_.available() >= spare_pages_ + sought_pages_) sought_pages_ = 0;
  if (growing_to_ == 0 && allocator_.available() < spare_pages_ + sought_pages_ &&
      now >= retry_growth_at_) {
    const uint64_t step = spare_pages_ / kSpareShare;
    growing_to_ = allocator_.capacity() + step;
    file_.allocate(growth_, allocator_.capacity() * kPageBytes, step * kPageBytes);
  }
}

}  // namespace ikada::storage
