#pragma once

#include "wal/log.h"

namespace ikada::wal {

// One consumer's cursor into a Log. It reads from the ring, or ahead from the disk for entries that
// have left the ring. It must not be destroyed while busy().
class Reader {
 public:
  explicit Reader(const Log& log) : log_(log) {}

  // Some of the entries from `first` through `last`, which the log must hold: at least one, and
  // otherwise at most `max_bytes`. They are valid until the next call to this reader or the log.
  // Empty while they are being fetched. Throws Damage.
  EntryRun read(Index first, Index last, size_t max_bytes);

  bool busy() const { return io_.pending; }

 private:
  std::optional<Bytes> entries_of(const Batch& batch);
  void fetch(const Batch& batch, size_t read_ahead_bytes);

  const Log& log_;

  // Where the last read ended, which is where the next one usually begins.
  Sequence batch_;
  Index next_;
  size_t next_offset_ = 0;

  AlignedBuffer buffer_;
  Io io_;
  uint64_t fetched_offset_ = 0;
  Bytes fetched_;
  Sequence fetched_through_;  // a later batch was not yet on the disk
  Sequence verified_;
};

}  // namespace ikada::wal
