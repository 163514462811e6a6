#pragma once

#include <optional>
#include <vector>

#include "base/time.h"
#include "wal/batch.h"

namespace ikada::wal {

// Gives each batch a place in the file. It reuses segments whose batches are gone, and grows the
// file in the background so that spare ones are ready before they are needed.
class Segments {
 public:
  Segments(File& file, size_t segment_bytes, uint32_t count, const BatchList& batches);

  // The file offset for the next batch, or nothing while no segment is ready.
  std::optional<uint64_t> place(size_t padded_bytes);

  // The oldest placed batch, at this offset, is no longer needed.
  void release(uint64_t file_offset);

  // Where the segment that holds this offset ends.
  uint64_t end_of_segment(uint64_t file_offset) const;

  void grow(Instant now);

  // Whether spares are short and the disk has no room for more.
  bool full() const { return refused_ && spare_.size() < kSpares; }

 private:
  static constexpr size_t kSpares = 2;

  uint32_t segment_at(uint64_t file_offset) const;
  uint64_t offset_of(uint64_t segment) const {
    return kFirstSegmentOffset + segment * segment_bytes_;
  }
  void recycle_if_unused(uint32_t segment);
  void prewrite();

  File& file_;
  size_t segment_bytes_;
  std::vector<uint32_t> batch_counts_;  // by segment
  std::vector<uint32_t> spare_;
  std::optional<uint32_t> current_;
  size_t used_bytes_ = 0;

  Io io_;
  bool growing_ = false;
  size_t prewritten_bytes_ = 0;
  bool batches_are_small_ = true;
  bool refused_ = false;
  Instant retry_at_;
  AlignedBuffer zeros_;
};

}  // namespace ikada::wal
