#include "wal/log.h"

#include "base/crc32c.h"

namespace ikada::wal {
namespace {

// More batches than a run can write past its last mark.
constexpr uint64_t kSequenceLeap = uint64_t{1} << 32;

}  // namespace

void Log::create(DiskFile file, ReplicaId owner, const Options& options, Random& random,
                 Index since) {
  TwinRecord(file, kFormat, owner)
      .write_now(ControlRecord{.incarnation = {random.next() | 1},
                               .since = since,
                               .salt = static_cast<uint32_t>(random.next()),
                               .segment_bytes = static_cast<uint32_t>(options.segment_bytes),
                               .start = {.sequence = {1}}});
}

Log::Log(DiskFile file, ReplicaId owner, const Options& options)
    : Log(file, options, Control(file, owner)) {}

Log::Log(DiskFile file, const Options& options, Control control)
    : Log(file, options, control, recover(file, control.record())) {}

Log::Log(DiskFile file, const Options& options, Control& control, RecoveredLog recovered)
    : file_(file),
      options_(options),
      control_(std::move(control)),
      outline_(std::move(recovered.outline)),
      batches_(std::move(recovered.batches)),
      durable_count_(batches_.size()),
      writes_(options.max_writes_in_flight),
      segments_(file.file, control_.record().segment_bytes, recovered.segment_count, batches_),
      ring_(options.ring_bytes, options.min_lap_bytes),
      sealed_stream_end_(
          batches_.empty() ? 0 : batches_.back().stream_offset + batches_.back().padded_bytes()),
      written_sequence_(recovered.last_sequence),
      written_checksum_(recovered.last_checksum),
      durable_sequence_(recovered.last_sequence),
      durable_index_(outline_.last().index) {
  // After a crash of the process alone, what was just read may be only in the device's cache.
  file_.sync_now();
  begin_run(recovered.lost_through);
}

void Log::begin_run(const std::optional<LogPosition>& lost_through) {
  // A break can bring back entries that had been replaced, so the old commit index is void.
  const Index commit = lost_through ? Index{} : marked_commit();
  ControlRecord& record = control_.change();
  record.first_of_run =
      std::max({record.first_of_run, record.mark.sequence, durable_sequence_}) + kSequenceLeap;
  next_sequence_ = record.first_of_run;
  if (batches_.empty()) record.start.sequence = next_sequence_;
  if (lost_through) record.owed = std::max(record.owed, *lost_through);
  // Entries can reach the disk before the vote record of their term does.
  if (outline_.last().term > record.vote.term) record.vote = {outline_.last().term, {}};
  record.mark = mark(commit);
  control_.write_now();
}

Index Log::marked_commit() const {
  return std::clamp(control_.record().mark.commit, outline_.start().index, outline_.last().index);
}

std::optional<LogPosition> Log::owed() const {
  const LogPosition owed = control_.record().owed;
  return owed == LogPosition{} ? std::nullopt : std::optional(owed);
}

void Log::save_vote(Vote vote) {
  if (vote == this->vote()) return;
  control_.change().vote = vote;
  vote_revision_ = control_.revision();
}

bool Log::is_in_ring(const Batch& batch) const {
  return batch.sequence >= control_.record().first_of_run && ring_bytes_from(batch) <= ring_.size();
}

bool Log::has_room(size_t entry_bytes) const {
  uint64_t unwritten = 0;
  if (durable_count_ < batches_.size()) {
    const Batch& oldest = batches_[durable_count_];
    if (stream_end() - oldest.stream_offset > options_.max_unwritten_bytes) return false;
    unwritten = ring_bytes_from(oldest);
  }
  // Allows for headers, for padding, and for skipping the end of the ring.
  return unwritten + entry_bytes + entry_bytes / 4 + 2 * options_.max_batch_bytes <= ring_.size();
}

void Log::append(Index index, const Entry& entry) {
  if (index <= outline_.last().index) {
    seal();
    outline_.drop_after(index - 1);
    batches_.drop_entries_after(index - 1);
    durable_index_ = std::min(durable_index_, index - 1);
  }
  const size_t bytes = encoded_size(entry);
  if (last_is_open_ && batches_.back().used_bytes() + bytes > options_.max_batch_bytes) seal();
  if (!last_is_open_) open_batch();

  Batch& batch = batches_.back();
  encode_at(in_ring(batch) + batch.used_bytes(), entry);
  batch.entry_bytes += static_cast<uint32_t>(bytes);
  batch.last = index;
  outline_.append(entry);
  if (entry.kind == EntryKind::kMembership) open_header_.has_membership = 1;
  IKADA_ASSERT(outline_.last().index == index && is_in_ring(batches_[durable_count_]));
}

void Log::open_batch() {
  const LogPosition previous = outline_.last();
  open_header_ = {.sequence = next_sequence_, .previous = previous};
  batches_.append({next_sequence_, previous.index, previous.index, sealed_stream_end_});
  batches_.back().ring_position = ring_.place(options_.max_batch_bytes);
  ++next_sequence_;
  last_is_open_ = true;
}

void Log::seal() {
  if (!std::exchange(last_is_open_, false)) return;
  const Batch& batch = batches_.back();
  open_header_.last = outline_.last();
  open_header_.entry_bytes = batch.entry_bytes;
  store(in_ring(batch), open_header_);
  std::memset(in_ring(batch) + batch.used_bytes(), 0, batch.padded_bytes() - batch.used_bytes());
  sealed_stream_end_ += batch.padded_bytes();
  ring_.advance(batch.padded_bytes());
}

void Log::restart(LogPosition start, const Membership& membership) {
  seal();
  batches_.drop_entries_after({});
  outline_ = LogOutline(start, membership);
  durable_index_ = {};
  ControlRecord& record = control_.change();
  record.start = {next_sequence_, start, membership};
  restart_revision_ = control_.revision();
}

bool Log::write_next() {
  const size_t position = durable_count_ + writes_.size();
  if (position == batches_.size() || writes_.size() == options_.max_writes_in_flight) return false;
  // Under the old start, a recovery would take the new batches for proof of damage.
  if (restarting()) return false;
  Batch& batch = batches_[position];
  const bool is_open = last_is_open_ && position + 1 == batches_.size();
  if (is_open && (!writes_.empty() || batch.previous >= held_after_)) return false;
  const std::optional<uint64_t> offset = segments_.place(batch.padded_bytes());
  if (!offset) return false;
  if (is_open) seal();

  auto header = load<BatchHeader>(in_ring(batch));
  header.predecessor = std::exchange(written_sequence_, batch.sequence);
  header.predecessor_checksum = written_checksum_;
  header.durable = durable_sequence_;
  store(in_ring(batch), header);
  written_checksum_ = stamp_checksum({in_ring(batch), batch.used_bytes()}, control_.record().salt);
  batch.file_offset = *offset;
  file_.file.write(writes_.push(), *offset, {{Bytes(in_ring(batch), batch.padded_bytes())}},
                   Durability::kSynced);
  return true;
}

void Log::poll() {
  control_.poll();
  // Writes complete in any order, and count only as far as they are all complete.
  for (; !writes_.empty() && !writes_.front().pending; writes_.pop()) {
    const Batch& batch = batches_[durable_count_++];
    durable_sequence_ = batch.sequence;
    durable_index_ = std::max(durable_index_, batch.last);
    batch_sizes_.bytes.record(batch.padded_bytes());
    batch_sizes_.entries.record(std::max(batch.last, batch.previous) - batch.previous);
  }
  if (restarting()) return;
  durable_index_ = std::max(durable_index_, outline_.start().index);
  if (owed() && outline_.at(durable_index_) >= *owed()) control_.change().owed = {};
}

Mark Log::mark(Index commit) const {
  return {durable_sequence_, outline_.at(durable_index_), std::min(commit, durable_index_)};
}

void Log::flush(Index commit, Instant now) {
  while (write_next()) {
  }
  if (durable_count_ == batches_.size()) {
    ring_.rest(now);
  } else if (!last_is_open_) {
    ring_.lap_if_due(batches_[durable_count_].ring_position, now);
  }
  segments_.grow(now);
  if (outline_.covers(durable_index_)) control_.set_mark(mark(commit), now);
  control_.flush(now);
}

void Log::close(Index commit) {
  file_.disk.wait_for_all();
  control_.write_now();
  poll();
  control_.change().mark = mark(commit);
  control_.write_now();
}

void Log::compact(Index index, Index wanted, uint64_t max_kept_bytes) {
  index = std::min(index, durable_index_);
  if (index > outline_.start().index) {
    const Batch& first = *batches_.holding(index);
    if (first.sequence > control_.record().start.sequence) {
      control_.change().start = {first.sequence, outline_.at(first.previous),
                                 outline_.membership_at(first.previous)};
    }
  }
  if (durable_count_ == 0 || batches_.front().sequence >= control_.durable_start()) return;

  const uint64_t needed_from = stream_end() - bytes_after(std::max(index, outline_.start().index));
  for (; durable_count_ > 0; --durable_count_, batches_.pop_front()) {
    const Batch& oldest = batches_.front();
    if (oldest.sequence >= control_.durable_start()) break;
    if (oldest.last >= wanted && needed_from - oldest.stream_offset <= max_kept_bytes) break;
    if (oldest.last > outline_.start().index) outline_.drop_through(oldest.last);
    segments_.release(oldest.file_offset);
  }
}

uint64_t Log::bytes_after(Index index) const {
  const auto first = batches_.holding(index + 1);
  return first == batches_.end() ? 0 : stream_end() - first->stream_offset;
}

}  // namespace ikada::wal
