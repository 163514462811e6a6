#pragma once

#include <vector>

#include "base/aligned_buffer.h"
#include "base/io/disk.h"
#include "base/time.h"
#include "storage/allocator.h"

namespace ikada::storage {

// Slowly rereads the last checkpoint from the disk, so that damage to pages that nobody reads is
// found while the peers still have good copies.
class Scrubber {
 public:
  Scrubber(File& file, const Allocator& allocator, Duration interval);

  // Throws Damage.
  void poll(Instant now);

  // The pages under a read in flight may have been given up and rewritten since it began.
  void note_new_checkpoint() { expected_.clear(); }

 private:
  void choose_pages();
  void check();

  File& file_;
  const Allocator& allocator_;
  Duration interval_;
  AlignedBuffer buffer_;
  Io io_;
  PageId next_;
  PageId singly_before_;
  std::vector<PageId> expected_;
  Instant next_read_;
};

}  // namespace ikada::storage
