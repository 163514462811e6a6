#pragma once

#include <memory_resource>
#include <vector>

#include "base/aligned_buffer.h"
#include "storage/frame.h"
#include "storage/prefetch.h"

namespace ikada::storage {

// The memory behind one thread's buffer pools, and the table that finds a page in it. A clean frame
// goes to whichever pool next needs one, so the memory follows the load from shard to shard.
class FrameStock {
 public:
  // What one frame takes of the memory budget.
  static constexpr size_t kBytesPerFrame = kPageBytes + sizeof(Frame) + 2 * sizeof(void*);

  explicit FrameStock(size_t frames);

  size_t size() const { return frames_.size(); }

  // How many can be had without waiting for a write.
  size_t spare() const { return free_.size() + clean_.size(); }

  Frame* find(const BufferPool* owner, PageRef ref) {
    const auto found = table_.find({owner, ref.generation});
    return found == table_.end() ? nullptr : &*found;
  }

  // See BufferPool.
  void prefetch_bucket(const BufferPool* owner, PageRef ref) const {
    prefetch(&buckets_[table_.bucket({owner, ref.generation})], 1);
  }
  void prefetch_page(const BufferPool* owner, PageRef ref, size_t lines) const {
    const size_t bucket = table_.bucket({owner, ref.generation});
    const auto first = table_.begin(bucket);
    if (first == table_.end(bucket)) return;
    prefetch(&*first, 1);
    prefetch(page_of(*first), lines);
  }

  // Whether take() can be called this many times. It evicts what it must.
  [[nodiscard]] bool reserve(size_t frames) { return free_.size() >= frames || evict_for(frames); }

  // The frame that was freed last. It is then on no list, and is not found until it is named.
  Frame& take();
  void name(Frame& frame, const BufferPool* owner, PageRef ref);

  // These two take a frame that is on no list.
  void add_clean(Frame& frame) { clean_.push_back(frame); }
  void drop(Frame& frame);

  void drop_clean(Frame& frame);

  // The owner must have let go of its own lists.
  void drop_all_of(const BufferPool* owner);

  // Has the kernel back a few more frames, until this many are free and backed.
  void touch_ahead(size_t wanted);

  // Counts the reads and writes that have finished, in any pool.
  uint64_t events = 0;

  // How many frames some pool is waiting for.
  size_t expected = 0;

 private:
  using Key = std::pair<const BufferPool*, Generation>;

  struct KeyOf {
    using type = Key;
    Key operator()(const Frame& frame) const { return {frame.owner, frame.ref.generation}; }
  };

  // One pool's consecutive generations get consecutive buckets.
  struct Hash {
    size_t operator()(const Key& key) const {
      return key.second.value + (std::hash<const BufferPool*>()(key.first) * kGoldenRatio >> 32);
    }
  };

  using Table = boost::intrusive::unordered_set<Frame, boost::intrusive::key_of_value<KeyOf>,
                                                boost::intrusive::hash<Hash>,
                                                boost::intrusive::power_2_buckets<true>>;

  char* page_of(const Frame& frame) const {
    return pages_.data() + (&frame - frames_.data()) * kPageBytes;
  }
  bool evict_for(size_t free_frames);

  AlignedBuffer pages_;
  AlignedBuffer index_memory_;  // for the frames and the buckets, which gain from huge pages too
  std::pmr::monotonic_buffer_resource index_{index_memory_.data(), index_memory_.size()};
  std::pmr::vector<Frame> frames_;
  std::pmr::vector<Table::bucket_type> buckets_;
  Table table_;
  FrameList free_;
  FrameList clean_;     // evicted from the front, after a second chance
  size_t touched_ = 0;  // the frames from here on have never been used, and are last in `free_`
};

}  // namespace ikada::storage
