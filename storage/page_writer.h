#pragma once

#include <array>
#include <boost/container/static_vector.hpp>

#include "base/io/disk.h"
#include "base/ring_queue.h"
#include "storage/allocator.h"
#include "storage/frame.h"

namespace ikada::storage {

// Writes dirty frames in the order in which they were dirtied, neighbours in one operation.
class PageWriter {
 public:
  PageWriter(File& file, Allocator& allocator) : file_(file), allocator_(allocator) {}

  size_t pages_in_flight() const { return pages_in_flight_; }
  bool has_room() const { return !writes_.full() && pages_in_flight_ < kMaxPagesInFlight; }

  // Whether nothing of this generation or older is still being written.
  bool finished_through(Generation generation) const {
    return writes_.empty() || writes_.front().frames.front()->ref.generation > generation;
  }

  // Takes one run of at most `max_pages` off the front of `dirty`, none of them newer than
  // `newest`.
  void write_run(FrameList& dirty, Generation newest, size_t max_pages);

  // Calls `written(Frame&)` for each frame that has been written.
  void poll(auto written) {
    for (; !writes_.empty() && !writes_.front().io.pending; writes_.pop()) {
      for (Frame* frame : writes_.front().frames) {
        allocator_.set_writing(frame->ref.page, false);
        --pages_in_flight_;
        written(*frame);
      }
    }
  }

 private:
  // Few enough that a commit never queues long behind a checkpoint.
  static constexpr size_t kMaxPagesInFlight = 256;
  static constexpr size_t kMaxRunPages = 128;

  struct Write {
    Io io;
    boost::container::static_vector<Frame*, kMaxRunPages> frames;
  };

  File& file_;
  Allocator& allocator_;
  RingQueue<Write> writes_{64};
  size_t pages_in_flight_ = 0;
};

}  // namespace ikada::storage
