#pragma once

#include <memory_resource>
#include <vector>

#include "base/aligned_buffer.h"
#include "storage/page_writer.h"
#include "storage/prefetch.h"

namespace ikada::storage {

struct PoolCounts {
  uint64_t hits = 0;
  uint64_t pages_read = 0;
  uint64_t pages_written = 0;
};

// A fixed number of pages in memory, copied on write. A page version is changed in place only until
// it is written or frozen by a checkpoint; after that, a change makes a new version at a new place.
//
// Nothing blocks: a caller that cannot have what it needs gives up, and tries again once events()
// has moved. Frames are not pinned. Only reserve() and a fetch() that misses evict any, so a caller
// reserves first, and holds no frame past a miss.
class BufferPool {
 public:
  // What one frame takes of the memory budget.
  static constexpr size_t kBytesPerFrame = kPageBytes + sizeof(Frame) + 2 * sizeof(void*);

  BufferPool(File& file, Allocator& allocator, size_t frames, Generation first_generation);

  // Null while the page is being read. Throws Damage.
  Frame* fetch(PageRef ref) {
    Frame* frame = find(ref);
    if (frame == nullptr || frame->state < Frame::State::kClean) return miss(ref, frame);
    frame->referenced = true;
    ++counts_.hits;
    return frame;
  }

  // Two steps, each of which starts to bring into the processor's cache what the next will read:
  // the page's bucket in the table, and then its frame and first lines. After them comes fetch().
  void prefetch_bucket(PageRef ref) const { prefetch(&buckets_[bucket_of(ref)], 1); }
  void prefetch_page(PageRef ref, size_t lines) const {
    const auto first = table_.begin(bucket_of(ref));
    if (first == table_.end(bucket_of(ref))) return;
    prefetch(&*first, 1);
    prefetch(page_of(*first), lines);
  }

  // Null unless the page is already here.
  Frame* peek(PageRef ref) {
    Frame* frame = find(ref);
    return frame != nullptr && frame->state >= Frame::State::kClean ? frame : nullptr;
  }

  // Whether create() and make_mutable() can be called this many times.
  [[nodiscard]] bool reserve(size_t pages) {
    expect(pages);
    return (free_.size() >= pages || evict_for(pages)) && allocator_.available() >= pages;
  }

  // Has enough dirty frames written that this many more can be had without evicting those in use.
  void expect(size_t pages) { expected_ = std::max(expected_, pages); }

  // A zeroed page. Pages created in a row have consecutive generations.
  Frame& create(PageKind kind);

  bool is_mutable(const Frame& frame) const {
    return frame.state == Frame::State::kDirty && frame.ref.generation > frozen_through_;
  }

  // The next version of a page that is not mutable. Whatever points to the old one must follow.
  Frame& make_mutable(Frame& frame);

  void free(PageRef ref);

  // Forgets every change since the last checkpoint.
  void discard_dirty();

  // For a page that does not pass through the pool.
  PageRef allocate() { return {allocator_.allocate(), ++newest_}; }

  // Has every page written as it now stands, and returns the newest generation among them.
  Generation freeze() { return frozen_through_ = newest_; }
  bool frozen_pages_are_written() const;

  // Whether a miss would have to wait even to start its read.
  bool reads_are_saturated() const { return loads_in_flight_ == loads_.size(); }

  Generation newest() const { return newest_; }
  size_t dirty_pages() const { return dirty_.size(); }

  // Starts to write the frozen pages, and enough others to keep some frames clean.
  void write_back();

  // Has the kernel back a few more frames, until there is one to spare for each dirty page. A
  // checkpoint may need that many at once, and would stall the worker on page faults.
  void touch_ahead();

  // Takes in finished reads and writes.
  void poll();
  uint64_t events() const { return events_; }
  const PoolCounts& counts() const { return counts_; }

 private:
  struct GenerationOf {
    using type = uint64_t;
    uint64_t operator()(const Frame& frame) const { return frame.ref.generation.value; }
  };
  using Table = boost::intrusive::unordered_set<Frame, boost::intrusive::key_of_value<GenerationOf>,
                                                boost::intrusive::hash<std::hash<uint64_t>>,
                                                boost::intrusive::power_2_buckets<true>>;

  struct Load {
    Io io;
    Frame* frame = nullptr;
  };

  Frame* find(PageRef ref) {
    const auto found = table_.find(ref.generation.value);
    return found == table_.end() ? nullptr : &*found;
  }

  size_t bucket_of(PageRef ref) const { return table_.bucket(ref.generation.value); }
  char* page_of(const Frame& frame) const {
    return pages_.data() + (&frame - frames_.data()) * kPageBytes;
  }

  Frame* miss(PageRef ref, const Frame* known);
  bool evict_for(size_t free_frames);
  Frame& take_free();
  void begin_version(Frame& frame);
  void drop(Frame& frame);
  void settle(Frame& frame, Frame::State state);

  File& file_;
  Allocator& allocator_;
  AlignedBuffer pages_;
  AlignedBuffer index_memory_;  // for the frames and the buckets, which gain from huge pages too
  std::pmr::monotonic_buffer_resource index_{index_memory_.data(), index_memory_.size()};
  std::pmr::vector<Frame> frames_;
  std::pmr::vector<Table::bucket_type> buckets_;
  Table table_;
  FrameList free_;
  FrameList clean_;     // evicted from the front, after a second chance
  FrameList dirty_;     // by generation
  size_t touched_ = 0;  // the frames from here on have never been used, and are last in `free_`

  std::vector<Load> loads_;
  size_t loads_in_flight_ = 0;
  PageWriter writer_;
  size_t expected_ = 0;

  Generation newest_;
  Generation frozen_through_;
  uint64_t events_ = 0;
  PoolCounts counts_;
};

}  // namespace ikada::storage
