#pragma once

#include <bit>
#include <cstddef>
#include <vector>

#include "base/assert.h"

namespace ikada {

// A bounded first-in, first-out queue that never destroys its slots. An element that owns a buffer
// hands it on to the slot's next user, so a warmed-up queue allocates nothing.
template <class T>
class RingQueue {
 public:
  // The capacity is rounded up to a power of two.
  explicit RingQueue(size_t capacity) : slots_(std::bit_ceil(capacity)) {}

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  bool full() const { return size_ == slots_.size(); }

  T& operator[](size_t position) { return slots_[slot(position)]; }
  const T& operator[](size_t position) const { return slots_[slot(position)]; }
  T& front() { return (*this)[0]; }
  const T& front() const { return (*this)[0]; }
  T& back() { return (*this)[size_ - 1]; }

  // The new last element, still holding whatever its slot held before.
  T& push() {
    IKADA_ASSERT(!full());
    ++size_;
    return back();
  }

  void pop() {
    IKADA_ASSERT(!empty());
    // Starting over when empty keeps a lightly used queue in its first few slots.
    head_ = size_ == 1 ? 0 : head_ + 1;
    --size_;
  }

  void clear() { head_ = size_ = 0; }

 private:
  size_t slot(size_t position) const {
    IKADA_ASSERT(position < size_);
    return (head_ + position) & (slots_.size() - 1);
  }

  std::vector<T> slots_;
  size_t head_ = 0;
  size_t size_ = 0;
};

}  // namespace ikada
