#pragma once

#include <algorithm>
#include <boost/circular_buffer.hpp>

#include "wal/format.h"

namespace ikada::wal {

// What stays in memory of each batch.
struct Batch {
  Sequence sequence;
  Index previous;
  Index last;                  // lowered when later entries are replaced, even to before `previous`
  uint64_t stream_offset = 0;  // in the endless stream of batches
  uint64_t file_offset = 0;
  uint32_t entry_bytes = 0;
  uint64_t ring_position = 0;

  size_t used_bytes() const { return sizeof(BatchHeader) + entry_bytes; }
  size_t padded_bytes() const { return round_up(used_bytes(), kBlockBytes); }
};

// The batches in the order written. Their `last` never decreases, so an index can be looked up.
class BatchList : public boost::circular_buffer<Batch> {
 public:
  void append(const Batch& batch) {
    if (full()) set_capacity(std::max<size_t>(1024, 2 * capacity()));
    push_back(batch);
  }

  void drop_entries_after(Index index) {
    for (auto batch = rbegin(); batch != rend() && batch->last > index; ++batch)
      batch->last = index;
  }

  // The batch that holds the entry at `index`, or end() if the log is shorter.
  const_iterator holding(Index index) const {
    return std::partition_point(begin(), end(),
                                [&](const Batch& batch) { return batch.last < index; });
  }
};

}  // namespace ikada::wal
