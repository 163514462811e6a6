#pragma once

#include "base/histogram.h"
#include "base/random.h"
#include "base/ring_queue.h"
#include "wal/control.h"
#include "wal/recovery.h"
#include "wal/ring.h"
#include "wal/segments.h"

namespace ikada::wal {

struct Options {
  size_t segment_bytes = 8 * kMiB;  // fixed when the log is created
  size_t max_batch_bytes = 256 * kKiB;
  size_t ring_bytes = 22 * kMiB;  // holds the largest transaction
  size_t max_writes_in_flight = 4;

  // These keep the ring's memory small where many logs share it. A lap must hold three batches.
  size_t min_lap_bytes = SIZE_MAX;
  size_t max_unwritten_bytes = SIZE_MAX;
};

// Of the batches that have become durable since the log was opened.
struct BatchSizes {
  SizeHistogram bytes;
  SizeHistogram entries;
};

// The Raft log and the vote, on disk. Entries gather in an open batch while earlier batches are
// being written, so the disk's own pace sets the size of a group commit. Batches are built in a
// ring, are written straight from it, and are read from it for as long as they stay there.
//
// Only create(), the constructor and close() block. The worker's thread makes every call, and the
// disk must be idle before a Log is destroyed.
class Log {
 public:
  static void create(DiskFile file, ReplicaId owner, const Options& options, Random& random,
                     Index since = {});

  // Recovers the log. Throws Fatal if its control record cannot be used.
  Log(DiskFile file, ReplicaId owner, const Options& options);

  const std::string& name() const { return file_.file.name(); }
  Incarnation incarnation() const { return control_.record().incarnation; }
  Index since() const { return control_.record().since; }
  const LogOutline& outline() const { return outline_; }
  Index durable_index() const { return durable_index_; }

  // The state machine must hold everything up to here, since a restart recovers only what follows.
  Index recovery_start() const { return control_.record().start.previous.index; }

  // How far the log was known to be committed, a moment ago or before the restart.
  Index marked_commit() const;

  // The last entry that damage may have taken, until the log durably holds as much again.
  std::optional<LogPosition> owed() const;

  Vote vote() const { return control_.record().vote; }
  void save_vote(Vote vote);
  bool vote_is_durable() const { return control_.is_durable(vote_revision_); }

  bool has_room(size_t entry_bytes) const;
  bool disk_full() const { return segments_.full(); }

  // Puts `entry` at `index`, in place of whatever the log holds from there on.
  void append(Index index, const Entry& entry);

  // Empties the log, so that it starts at `start`.
  void restart(LogPosition start, const Membership& membership);

  // A restart will not need the committed entries up to `index`. Their space is reused, except that
  // those from `wanted` on stay while they take up no more than `max_kept_bytes`.
  void compact(Index index, Index wanted, uint64_t max_kept_bytes);

  // Roughly the disk space that the entries after `index` take up.
  uint64_t bytes_after(Index index) const;

  const BatchSizes& batch_sizes() const { return batch_sizes_; }

  // Takes note of completed writes.
  void poll();

  // An open batch that has only entries after `index` waits for more.
  void hold_after(Index index) { held_after_ = index; }

  // Starts the writes that are due.
  void flush(Index commit, Instant now);
  Instant deadline() const { return control_.deadline(); }

  // Waits for the writes that have begun, and marks them as durable.
  void close(Index commit);

 private:
  friend class Reader;

  Log(DiskFile file, const Options& options, Control control);
  Log(DiskFile file, const Options& options, Control& control, RecoveredLog recovered);

  void begin_run(const std::optional<LogPosition>& lost_through);
  bool restarting() const { return !control_.is_durable(restart_revision_); }
  Mark mark(Index commit) const;

  char* in_ring(const Batch& batch) const { return ring_.at(batch.ring_position); }
  bool is_in_ring(const Batch& batch) const;
  size_t open_bytes() const { return last_is_open_ ? batches_.back().padded_bytes() : 0; }
  uint64_t stream_end() const { return sealed_stream_end_ + open_bytes(); }
  uint64_t ring_bytes_from(const Batch& batch) const {
    return ring_.end() + open_bytes() - batch.ring_position;
  }
  void open_batch();
  void seal();
  bool write_next();

  DiskFile file_;
  Options options_;
  Control control_;
  Control::Revision vote_revision_;
  Control::Revision restart_revision_;
  LogOutline outline_;

  // The first `durable_count_` batches are durable, and the next have a write each in `writes_`.
  BatchList batches_;
  size_t durable_count_;
  RingQueue<Io> writes_;
  bool last_is_open_ = false;
  Index held_after_{UINT64_MAX};
  BatchHeader open_header_;
  Segments segments_;

  Ring ring_;
  uint64_t sealed_stream_end_;
  Sequence next_sequence_;
  Sequence written_sequence_;
  uint32_t written_checksum_;
  Sequence durable_sequence_;
  Index durable_index_;
  BatchSizes batch_sizes_;
};

}  // namespace ikada::wal
