#pragma once

#include <bit>

#include "storage/node.h"
#include "storage/prefetch.h"

namespace ikada::storage {

// A binary search of one node, taken a step at a time. Many can advance side by side, so that their
// cache misses overlap. No step branches: on random keys, half the branches would be mispredicted.
//
// It reads the node's header once. All headers compete for one set of the processor's cache.
class Node::Search {
 public:
  // One that finds nothing, and can be stepped like any other.
  Search() = default;

  Search(Node node, Bytes key) : page_(node.page_) {
    const std::strong_ordering order = node.against_prefix(key);
    const size_t count = node.count();
    if (std::is_neq(order) || count == 0) {
      // No slot need be looked at.
      skipped_ = static_cast<uint32_t>(std::is_lt(order) ? 0 : count);
      return;
    }
    suffix_ = key.substr(node.prefix().size());
    head_ = head_of(key, node.prefix().size());
    slots_ = node.slots();
    count_ = left_ = static_cast<uint32_t>(count);
  }

  // Further steps do no harm.
  size_t steps_needed() const { return std::bit_width(left_ - 1); }

  void step() {
    const uint32_t half = left_ / 2;
    first_ += half & -static_cast<uint32_t>(slots_[first_ + half].head < head_);
    left_ -= half;
  }

  // The rest is for after the steps.

  // The first key whose head is not less. This touches no cell.
  size_t estimate() const { return skipped_ + first_ + (slots_[first_].head < head_ ? 1 : 0); }

  Place finish() const {
    const size_t position = estimate();
    return has_same_head(position) ? break_tie(position) : Place{position, false};
  }

  // Starts to bring in the leaf's cell at the estimate, or the place where a new one would go.
  void prefetch_cell() const {
    constexpr size_t kLines = 3;
    const size_t position = estimate();
    const size_t offset = has_same_head(position)
                              ? slots_[position].offset
                              : Node(page_).header().cells_offset - (kLines - 1) * kCacheLineBytes;
    prefetch(page_ + offset % kPageBytes, kLines);
  }

  // The same for the cells that may point to an inner node's child.
  void prefetch_child() const {
    if (count_ == 0) return;
    const auto pointer = [&](const Slot& slot) { return page_ + slot.offset + slot.suffix_bytes; };
    prefetch(pointer(slots_[first_]) + sizeof(PayloadSize), 1);
    prefetch(pointer(slots_[first_]) + sizeof(PageRef), 1);
    if (has_same_head(first_ + 1)) prefetch(pointer(slots_[first_ + 1]), 1);
  }

 private:
  static constexpr Slot kNoSlot{};

  bool has_same_head(size_t position) const {
    return position < count_ && slots_[position].head == head_;
  }
  Place break_tie(size_t low) const;

  const Slot* slots_ = &kNoSlot;
  uint32_t first_ = 0;
  uint32_t left_ = 1;
  uint32_t head_ = 0;
  uint32_t count_ = 0;
  uint32_t skipped_ = 0;
  char* page_ = nullptr;
  Bytes suffix_;
};

}  // namespace ikada::storage
