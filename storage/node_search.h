#pragma once

#include <bit>

#include "storage/node.h"
#include "storage/prefetch.h"

namespace ikada::storage {

// A binary search of one node, taken a step at a time. Many can advance side by side, so that their
// cache misses overlap. No step branches: on random keys, half the branches would be mispredicted.
class Node::Search {
 public:
  Search() = default;

  Search(Node node, Bytes key) : node_(node), key_(key), first_(node.slots()) {
    const std::strong_ordering order = node.against_prefix(key);
    if (std::is_eq(order) && node.count() > 0) {
      head_ = head_of(key, node.prefix().size());
      left_ = static_cast<uint32_t>(node.count());
    } else {
      first_ = &kNoSlot;
      outside_ = std::is_lt(order) ? 0 : node.count();
    }
  }

  // Further steps do no harm.
  size_t steps_needed() const { return std::bit_width(left_ - 1); }

  void step() {
    const uint32_t half = left_ / 2;
    first_ += half & -static_cast<uint32_t>(first_[half].head < head_);
    left_ -= half;
  }

  // After the steps: the first key whose head is not less. This touches no cell.
  size_t estimate() const {
    if (first_ == &kNoSlot) return outside_;
    return first_ - node_.slots() + (first_->head < head_ ? 1 : 0);
  }

  // Starts to bring in the leaf's cell at the estimate, or the place where a new one would go.
  void prefetch_cell() const {
    constexpr size_t kLines = 3;
    const size_t position = estimate();
    const size_t offset = has_same_head(position)
                              ? node_.slots()[position].offset
                              : node_.header().cells_offset - (kLines - 1) * kCacheLineBytes;
    prefetch(node_.page_ + offset % kPageBytes, kLines);
  }

  // The same for the cell that most likely points to an inner node's child.
  void prefetch_child() const {
    if (const size_t position = estimate(); position > 0) {
      const Slot& slot = node_.slots()[position - 1];
      prefetch(node_.page_ + slot.offset + slot.suffix_bytes + sizeof(PageRef), 1);
    }
  }

  Place finish() const {
    const size_t position = estimate();
    return has_same_head(position) ? break_tie(position) : Place{position, false};
  }

 private:
  static constexpr Slot kNoSlot{};

  bool has_same_head(size_t position) const {
    return first_ != &kNoSlot && position < node_.count() && node_.slots()[position].head == head_;
  }
  Place break_tie(size_t low) const;

  Node node_{nullptr};
  Bytes key_;
  const Slot* first_ = &kNoSlot;
  uint32_t left_ = 1;
  uint32_t head_ = 0;
  size_t outside_ = 0;  // the place of a key that lacks the prefix
};

}  // namespace ikada::storage
