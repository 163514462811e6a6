#include "wal/reader.h"

namespace ikada::wal {

EntryRun Reader::read(Index first, Index last, size_t max_bytes) {
  IKADA_ASSERT(log_.outline_.start().index < first && first <= last && log_.outline_.covers(last));
  const Batch& batch = *log_.batches_.holding(first);
  const std::optional<Bytes> entries = entries_of(batch);
  if (!entries) return {};

  if (batch_ != batch.sequence || next_ > first) {
    batch_ = batch.sequence;
    next_ = batch.previous + 1;
    next_offset_ = 0;
  }
  const Bytes skipped =
      leading_entries(entries->substr(next_offset_), first - next_, SIZE_MAX).bytes;
  const size_t offset = next_offset_ + skipped.size();
  const uint64_t count = std::min(last, batch.last) - first + 1;
  const EntryRun run = leading_entries(entries->substr(offset), count, max_bytes);
  next_ = first + run.count;
  next_offset_ = offset + run.bytes.size();
  return run;
}

std::optional<Bytes> Reader::entries_of(const Batch& batch) {
  if (log_.is_in_ring(batch)) {
    return Bytes(log_.in_ring(batch) + sizeof(BatchHeader), batch.entry_bytes);
  }
  if (io_.pending) return {};
  if (batch.sequence > fetched_through_ || batch.file_offset < fetched_offset_ ||
      batch.file_offset + batch.padded_bytes() > fetched_offset_ + fetched_.size()) {
    fetch(batch, 2 * log_.options_.max_batch_bytes);
    return {};
  }
  // The bad sector may be one that no batch needs.
  if (io_.failed &&
      (fetched_offset_ != batch.file_offset || fetched_.size() > batch.padded_bytes())) {
    fetch(batch, 0);
    return {};
  }
  const Bytes bytes = fetched_.substr(batch.file_offset - fetched_offset_, batch.used_bytes());
  if (verified_ != batch.sequence) {
    const auto header = intact_batch(bytes, log_.control_.record().salt);
    if (!header || header->sequence != batch.sequence) {
      throw log_.file_.file.damage_at(batch.file_offset);
    }
    verified_ = batch.sequence;
  }
  return bytes.substr(sizeof(BatchHeader));
}

void Reader::fetch(const Batch& batch, size_t read_ahead_bytes) {
  const size_t wanted = std::max(read_ahead_bytes, batch.padded_bytes());
  if (buffer_.size() < wanted) buffer_ = AlignedBuffer(wanted);
  const uint64_t available = log_.segments_.end_of_segment(batch.file_offset) - batch.file_offset;
  const MutableBytes into = buffer_.slice(0, std::min(wanted, available));
  fetched_offset_ = batch.file_offset;
  fetched_ = view(into);
  fetched_through_ = log_.durable_sequence_;
  verified_ = {};
  log_.file_.file.read(io_, batch.file_offset, into);
}

}  // namespace ikada::wal
