#pragma once

#include <vector>

#include "storage/frame_stock.h"
#include "storage/page_writer.h"

namespace ikada::storage {

struct PoolCounts {
  uint64_t hits = 0;
  uint64_t pages_read = 0;
  uint64_t pages_written = 0;
};

// One file's pages in memory, copied on write. A page version is changed in place only until
// it is written or frozen by a checkpoint; after that, a change makes a new version at a new place.
//
// Nothing blocks: a caller that cannot have what it needs gives up, and tries again once events()
// has moved. Frames are not pinned. Only reserve() and a fetch() that misses evict any, so a caller
// reserves first, and holds no frame past a miss.
class BufferPool {
 public:
  // The stock must outlive it.
  BufferPool(File& file, Allocator& allocator, FrameStock& stock, Generation first_generation);
  BufferPool(const BufferPool&) = delete;
  BufferPool& operator=(const BufferPool&) = delete;
  ~BufferPool();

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
  void prefetch_bucket(PageRef ref) const { stock_.prefetch_bucket(this, ref); }
  void prefetch_page(PageRef ref, size_t lines) const { stock_.prefetch_page(this, ref, lines); }

  // Null unless the page is already here.
  Frame* peek(PageRef ref) {
    Frame* frame = find(ref);
    return frame != nullptr && frame->state >= Frame::State::kClean ? frame : nullptr;
  }

  // Whether create() and make_mutable() can be called this many times.
  [[nodiscard]] bool reserve(size_t pages) {
    expect(pages);
    return stock_.reserve(pages) && allocator_.available() >= pages;
  }

  // Has enough dirty frames written that this many more can be had without evicting those in use.
  void expect(size_t pages) { stock_.expected = std::max(stock_.expected, pages); }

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
  uint64_t events() const { return stock_.events; }
  const PoolCounts& counts() const { return counts_; }

 private:
  struct Load {
    Io io;
    Frame* frame = nullptr;
  };

  Frame* find(PageRef ref) { return stock_.find(this, ref); }
  Frame* miss(PageRef ref, const Frame* known);
  void begin_version(Frame& frame);
  void settle(Frame& frame, Frame::State state);

  File& file_;
  Allocator& allocator_;
  FrameStock& stock_;
  FrameList dirty_;  // by generation

  std::vector<Load> loads_;
  size_t loads_in_flight_ = 0;
  PageWriter writer_;

  Generation newest_;
  Generation frozen_through_;
  PoolCounts counts_;
};

}  // namespace ikada::storage
