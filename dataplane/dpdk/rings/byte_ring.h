#pragma once

#include <atomic>
#include <bit>
#include <cstdint>
#include <optional>

#include "base/aligned_buffer.h"
#include "base/assert.h"
#include "base/limits.h"

namespace ikada::dpdk {

// A queue of records from one thread to one other, neither of which ever waits. Records are read
// in place, and each side shows its progress once a burst. Unlike DPDK's rings it is ordered by
// C++ atomics, which ThreadSanitizer can follow.
class ByteRing {
 public:
  static constexpr size_t kMaxRecordBytes = 16 * kKiB;

  explicit ByteRing(size_t capacity)
      : capacity_(capacity), memory_(capacity + sizeof(Length) + kMaxRecordBytes) {
    IKADA_ASSERT(std::has_single_bit(capacity));
  }

  MutableBytes memory() const { return memory_.all(); }

  // For the writer. Adds one record of both pieces, unless there is no room.
  [[nodiscard]] bool push(Bytes head, Bytes body) {
    const size_t size = head.size() + body.size();
    const uint64_t end = written_ + sizeof(Length) + size;
    if (end > known_released_ + capacity_) {
      known_released_ = released_.load(std::memory_order_acquire);
    }
    if (end > known_released_ + capacity_ || size > kMaxRecordBytes) return false;
    store(at(written_), static_cast<Length>(size));
    copy_bytes(copy_bytes(at(written_) + sizeof(Length), head), body);
    written_ = end;
    return true;
  }

  // For the writer. Shows the reader what was pushed, and returns whether there was anything.
  bool publish() { return advance(published_, shown_written_, written_); }

  // For the reader. The record stays valid until release().
  std::optional<Bytes> take() {
    if (taken_ == known_published_) {
      known_published_ = published_.load(std::memory_order_acquire);
      if (taken_ == known_published_) return std::nullopt;
    }
    const Bytes record(at(taken_) + sizeof(Length), load<Length>(at(taken_)));
    taken_ += sizeof(Length) + record.size();
    return record;
  }

  // For the reader. Gives back the room of all that it has taken.
  void release() { advance(released_, shown_taken_, taken_); }

 private:
  using Length = uint32_t;

  // Processors fetch cache lines in pairs.
  static constexpr size_t kApart = 128;

  // A record does not wrap: one that begins near the end runs on into spare room.
  char* at(uint64_t position) const { return memory_.data() + (position & (capacity_ - 1)); }

  static bool advance(std::atomic<uint64_t>& shared, uint64_t& shown, uint64_t position) {
    if (shown == position) return false;
    shared.store(shown = position, std::memory_order_release);
    return true;
  }

  size_t capacity_;
  AlignedBuffer memory_;

  alignas(kApart) std::atomic<uint64_t> published_ = 0;
  alignas(kApart) std::atomic<uint64_t> released_ = 0;

  alignas(kApart) uint64_t written_ = 0;
  uint64_t shown_written_ = 0;
  uint64_t known_released_ = 0;

  alignas(kApart) uint64_t taken_ = 0;
  uint64_t shown_taken_ = 0;
  uint64_t known_published_ = 0;
};

}  // namespace ikada::dpdk
