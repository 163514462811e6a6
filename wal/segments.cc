#include "wal/segments.h"

namespace ikada::wal {
namespace {

constexpr size_t kPrewriteBytes = 256 * kKiB;
constexpr size_t kSmallBatchBytes = 32 * kKiB;
constexpr Duration kRetryWhenFull = 200ms;

}  // namespace

Segments::Segments(File& file, size_t segment_bytes, uint32_t count, const BatchList& batches)
    : file_(file), segment_bytes_(segment_bytes), batch_counts_(count), zeros_(kPrewriteBytes) {
  for (const Batch& batch : batches) ++batch_counts_[segment_at(batch.file_offset)];
  if (!batches.empty()) {
    current_ = segment_at(batches.back().file_offset);
    used_bytes_ = batches.back().file_offset + batches.back().padded_bytes() - offset_of(*current_);
  }
  for (uint32_t segment = count; segment-- > 0;) recycle_if_unused(segment);
}

uint32_t Segments::segment_at(uint64_t file_offset) const {
  return static_cast<uint32_t>((file_offset - kFirstSegmentOffset) / segment_bytes_);
}

uint64_t Segments::end_of_segment(uint64_t file_offset) const {
  return offset_of(segment_at(file_offset)) + segment_bytes_;
}

void Segments::recycle_if_unused(uint32_t segment) {
  if (batch_counts_[segment] == 0 && segment != current_) spare_.push_back(segment);
}

std::optional<uint64_t> Segments::place(size_t padded_bytes) {
  IKADA_ASSERT(padded_bytes <= segment_bytes_);
  if (current_ && used_bytes_ + padded_bytes > segment_bytes_) {
    const uint32_t finished = *std::exchange(current_, std::nullopt);
    batches_are_small_ = batch_counts_[finished] * kSmallBatchBytes > segment_bytes_;
    recycle_if_unused(finished);
  }
  if (!current_) {
    if (spare_.empty()) return {};
    current_ = spare_.back();
    spare_.pop_back();
    used_bytes_ = 0;
  }
  ++batch_counts_[*current_];
  return offset_of(*current_) + std::exchange(used_bytes_, used_bytes_ + padded_bytes);
}

void Segments::release(uint64_t file_offset) {
  const uint32_t segment = segment_at(file_offset);
  --batch_counts_[segment];
  recycle_if_unused(segment);
}

void Segments::grow(Instant now) {
  if (io_.pending) return;
  if (growing_) {
    refused_ = io_.failed;
    if (refused_) retry_at_ = now + kRetryWhenFull;
    // A first write to reserved space also commits the filesystem's journal. That doubles the time
    // of a small batch, but costs a large one less than writing the segment twice would.
    if (!refused_ && batches_are_small_ && prewritten_bytes_ < segment_bytes_) return prewrite();
    growing_ = false;
    if (!refused_) {
      spare_.insert(spare_.begin(), static_cast<uint32_t>(batch_counts_.size()));
      batch_counts_.push_back(0);
    }
  }
  if (spare_.size() < kSpares && now >= retry_at_) {
    growing_ = true;
    prewritten_bytes_ = 0;
    file_.allocate(io_, offset_of(batch_counts_.size()), segment_bytes_);
  }
}

void Segments::prewrite() {
  const size_t bytes = std::min(zeros_.size(), segment_bytes_ - prewritten_bytes_);
  const uint64_t offset = offset_of(batch_counts_.size()) + prewritten_bytes_;
  prewritten_bytes_ += bytes;
  file_.write(io_, offset, {{view(zeros_.slice(0, bytes))}}, Durability::kCached);
}

}  // namespace ikada::wal
