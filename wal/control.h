#pragma once

#include "base/time.h"
#include "wal/format.h"

namespace ikada::wal {

// Keeps the control record on disk up to date: at once for a change that something waits for, and
// lazily for the mark.
class Control {
 public:
  using Revision = Counter<struct RevisionTag>;

  // Blocks.
  Control(DiskFile file, ReplicaId owner);

  const ControlRecord& record() const { return record_; }

  // For a change that is written without delay. It belongs to revision() once this returns.
  ControlRecord& change() {
    ++revision_;
    return record_;
  }
  Revision revision() const { return revision_; }
  bool is_durable(Revision revision) const { return revision <= durable_revision_; }

  // The start that a recovery would find now.
  Sequence durable_start() const { return durable_start_; }

  void set_mark(const Mark& mark, Instant now);

  void poll();
  void flush(Instant now);
  Instant deadline() const;

  // Blocks until the record is durable as it stands.
  void write_now();

 private:
  void start_write();
  void finished_write();

  TwinRecord copies_;
  ControlRecord record_;
  Revision revision_;
  Revision writing_revision_;
  Revision durable_revision_;
  Sequence writing_start_;
  Sequence durable_start_;
  Instant mark_quiet_at_ = kNever;
  Instant mark_overdue_at_ = kNever;
};

}  // namespace ikada::wal
