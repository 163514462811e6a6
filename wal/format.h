#pragma once

// The log file: the control record, then segments of block-aligned batches.
// docs/disk-formats.md gives the reasons.

#include "base/io/twin_record.h"
#include "base/limits.h"
#include "base/membership.h"

namespace ikada::wal {

constexpr TwinRecord::Format kFormat{0x4c414b49, 1, "log"};  // "IKAL"

// Numbers the batches. Each run begins far past the last, so no number is ever used twice.
using Sequence = Counter<struct SequenceTag>;

// Followed by entries, and zeros to the end of the block. A batch replaces whatever the log held
// after `previous`.
struct BatchHeader {
  uint32_t checksum = 0;  // salted; covers the rest of the header and the entries
  uint32_t predecessor_checksum = 0;
  Sequence sequence;
  Sequence predecessor;
  Sequence durable;  // the last batch that was durable when this one was written
  LogPosition previous;
  LogPosition last;
  uint32_t entry_bytes = 0;
  uint32_t has_membership = 0;
};
static_assert(sizeof(BatchHeader) == 72 && Plain<BatchHeader>);

// Where recovery begins.
struct Start {
  Sequence sequence;
  LogPosition previous;
  Membership membership;

  static auto fields(auto& self) { return std::tie(self.sequence, self.previous, self.membership); }
};

// How far the log was durable. Damage before this is not a torn write.
struct Mark {
  Sequence sequence;
  LogPosition last;
  Index commit;

  bool operator==(const Mark&) const = default;
  static auto fields(auto& self) { return std::tie(self.sequence, self.last, self.commit); }
};

struct ControlRecord {
  Incarnation incarnation;
  Index since;        // see Member
  uint32_t salt = 0;  // random, so that no other log's batch and no user's value can pass as ours
  uint32_t segment_bytes = 0;
  Sequence first_of_run;
  Vote vote;
  Start start;
  Mark mark;
  LogPosition owed;  // zero, or the last entry that damage may have taken

  static auto fields(auto& self) {
    return std::tie(self.incarnation, self.since, self.salt, self.segment_bytes, self.first_of_run,
                    self.vote, self.start, self.mark, self.owed);
  }
};

constexpr uint64_t kFirstSegmentOffset = TwinRecord::kBlocks * kBlockBytes;

// The header of the intact batch at the front of `bytes`, if there is one.
std::optional<BatchHeader> intact_batch(Bytes bytes, uint32_t salt);

}  // namespace ikada::wal
