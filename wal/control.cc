#include "wal/control.h"

#include <algorithm>

namespace ikada::wal {
namespace {

// These bound how old a batch can be and still pass for torn when it is in fact damaged.
constexpr Duration kMarkAfterQuiet = 10ms;
constexpr Duration kMarkUnderLoad = 100ms;

}  // namespace

Control::Control(DiskFile file, ReplicaId owner)
    : copies_(file, kFormat, owner), record_(copies_.read_now<ControlRecord>()) {}

void Control::set_mark(const Mark& mark, Instant now) {
  if (mark == record_.mark) return;
  record_.mark = mark;
  mark_quiet_at_ = now + kMarkAfterQuiet;
  mark_overdue_at_ = std::min(mark_overdue_at_, now + kMarkUnderLoad);
}

Instant Control::deadline() const {
  return copies_.writing() ? kNever : std::min(mark_quiet_at_, mark_overdue_at_);
}

void Control::poll() {
  if (copies_.poll()) finished_write();
}

void Control::flush(Instant now) {
  if (!copies_.writing() && (revision_ > durable_revision_ || now >= deadline())) start_write();
}

void Control::write_now() {
  copies_.finish_now();
  start_write();
  copies_.finish_now();
  finished_write();
}

void Control::start_write() {
  writing_revision_ = revision_;
  writing_start_ = record_.start.sequence;
  mark_quiet_at_ = mark_overdue_at_ = kNever;
  copies_.start_write(record_);
}

void Control::finished_write() {
  durable_revision_ = writing_revision_;
  durable_start_ = writing_start_;
}

}  // namespace ikada::wal
