#pragma once

#include <algorithm>

#include "storage/key_order.h"
#include "storage/page.h"

namespace ikada::storage {

// A user's key behind its keyspace.
constexpr size_t kMaxTreeKeyBytes = sizeof(Keyspace) + kMaxKeyBytes;

// Small enough that any two cells fit a page, so that a split always succeeds.
constexpr size_t kMaxCellBytes = 2000;

// A view of a slotted B+tree page:
//
//   header | the prefix that all keys share | slots, in key order -> ... <- cells
//
// A slot holds the first four bytes of its key after the prefix, so a search seldom touches a cell.
// A leaf's payloads are values. An inner node's are children: the one in cell n has the keys from
// that cell's key on, and those before the first key are in a child of their own.
class Node {
 public:
  struct Place {
    size_t position;  // of the first key that is not less
    bool found;

    // In an inner node, the child that has the key.
    size_t branch() const { return position + (found ? 1 : 0); }
  };

  class Search;

  explicit Node(char* page) : page_(page) {}

  // The size of a node with this prefix and `count` cells, whose whole keys and payloads total
  // `cell_bytes`.
  static size_t bytes_needed(size_t prefix_bytes, size_t count, size_t cell_bytes) {
    return slots_offset(prefix_bytes) +
           count * (sizeof(Slot) + sizeof(PayloadSize) - prefix_bytes) + cell_bytes;
  }

  // Whether a page from the disk is laid out so that everything below is safe to call.
  bool well_formed() const;

  // Empties the node.
  void reset(Bytes prefix, PageRef first_child);

  bool is_leaf() const { return header().common.kind == PageKind::kLeaf; }
  size_t count() const { return header().count; }
  size_t used_bytes() const { return kPageBytes - gap_bytes() - header().dead_bytes; }
  Bytes prefix() const { return {page_ + sizeof(Header), header().prefix_bytes}; }

  Bytes suffix(size_t position) const { return suffix_in(slots()[position]); }
  MutableBytes payload(size_t position) const {
    const Slot& slot = slots()[position];
    char* cell = page_ + slot.offset;
    return {cell + sizeof(PayloadSize) + slot.suffix_bytes, load<PayloadSize>(cell)};
  }

  Place find(Bytes key) const;

  // The same, and quicker if the key is at `guess`.
  Place find(Bytes key, size_t guess) const {
    const bool is_there = guess < count() && std::is_eq(against_prefix(key)) &&
                          slots()[guess].head == head_of(key, prefix().size()) &&
                          std::is_eq(compare_keys(key.substr(prefix().size()), suffix(guess)));
    return is_there ? Place{guess, true} : find(key);
  }

  // Children are numbered from 0 to count().
  PageRef child(size_t branch) const {
    return branch == 0 ? header().first_child : load<PageRef>(payload(branch - 1).data());
  }
  void set_child(size_t branch, PageRef child);

  // Fails if the key lacks the prefix or the gap is too small. Then the node must be rebuilt.
  [[nodiscard]] bool insert(size_t position, Bytes key, Bytes payload);
  void erase(size_t position);

 private:
  using PayloadSize = uint16_t;

  struct Header {
    PageHeader common;
    PageRef first_child;
    uint16_t count;
    uint16_t prefix_bytes;
    uint16_t cells_offset;
    uint16_t dead_bytes;
  };
  static_assert(sizeof(Header) == 48 && Plain<Header>);

  struct Slot {
    uint32_t head;
    uint16_t offset;
    uint16_t suffix_bytes;
  };
  static_assert(sizeof(Slot) == 8 && Plain<Slot>);

  static size_t slots_offset(size_t prefix_bytes) {
    return sizeof(Header) + round_up(prefix_bytes, alignof(Slot));
  }

  Header& header() const { return *reinterpret_cast<Header*>(page_); }
  Slot* slots() const {
    return reinterpret_cast<Slot*>(page_ + slots_offset(header().prefix_bytes));
  }
  size_t gap_bytes() const {
    return header().cells_offset - slots_offset(header().prefix_bytes) - count() * sizeof(Slot);
  }

  Bytes suffix_in(const Slot& slot) const {
    return {page_ + slot.offset + sizeof(PayloadSize), slot.suffix_bytes};
  }
  std::strong_ordering against_prefix(Bytes key) const {
    return compare_keys(key.substr(0, prefix().size()), prefix());
  }

  // Orders as the four bytes after the prefix do, with zeros for those that are missing.
  static uint32_t head_of(Bytes key, size_t prefix_bytes) {
    constexpr size_t kHeadBytes = sizeof(uint32_t);
    if (key.size() < kHeadBytes) return head_of_short(key.substr(prefix_bytes));
    // A short suffix is read with the end of the prefix, which is then shifted out.
    const size_t start = std::min(prefix_bytes, key.size() - kHeadBytes);
    const uint64_t word = std::byteswap(load<uint32_t>(&key[start]));
    return static_cast<uint32_t>(word << 8 * (prefix_bytes - start));
  }
  static uint32_t head_of_short(Bytes suffix);

  char* page_;
};

}  // namespace ikada::storage
