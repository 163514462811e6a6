#pragma once

#include <array>
#include <span>
#include <vector>

#include "base/assert.h"
#include "storage/frame.h"
#include "storage/node.h"

namespace ikada::storage {

// A key as the tree holds it: the keyspace, big-endian so that it sorts, and then the user's key.
class TreeKey {
 public:
  TreeKey(Keyspace keyspace, Bytes key) {
    IKADA_ASSERT(sizeof keyspace + key.size() <= bytes_.size());
    size_ = write(bytes_.data(), keyspace, key).size();
  }

  Bytes bytes() const { return {bytes_.data(), size_}; }

  static Bytes write(char* to, Keyspace keyspace, Bytes key) {
    store(to, std::byteswap(keyspace.value));
    return {to, copy_bytes(to + sizeof keyspace, key)};
  }
  static Keyspace keyspace_of(Bytes tree_key) {
    return {std::byteswap(load<uint32_t>(tree_key.begin()))};
  }
  static Bytes user_part(Bytes tree_key) { return tree_key.substr(sizeof(Keyspace)); }

 private:
  std::array<char, kMaxTreeKeyBytes + 1> bytes_;  // one more for a scan's bound
  size_t size_;
};

// Where a key's place was last seen. The frame is not pinned, and may have been put to another use.
struct Sighting {
  PageRef ref;
  Frame* frame = nullptr;
  size_t position = 0;

  bool holds() const {
    return frame != nullptr && frame->ref == ref && frame->state >= Frame::State::kClean;
  }
};

struct Lookup {
  Bytes key;
  Sighting reached;  // the key's leaf, if a prefetch got that far
};

// Tree keys that are gathered to be prefetched together.
class KeyBatch {
 public:
  std::span<Lookup> lookups() { return lookups_; }

  // The lookup at `position`, if there is one and it is for this key.
  const Lookup* match(size_t position, Keyspace keyspace, Bytes key) const {
    if (position >= lookups_.size()) return nullptr;
    const Lookup& lookup = lookups_[position];
    const bool same = TreeKey::keyspace_of(lookup.key) == keyspace &&
                      std::is_eq(compare_keys(TreeKey::user_part(lookup.key), key));
    return same ? &lookup : nullptr;
  }

  void clear() {
    lookups_.clear();
    used_ = 0;
  }

  // Whether it is among the last few, as a key is that a transaction guards and then writes.
  bool ends_near(Keyspace keyspace, Bytes key) const {
    for (size_t back = 1; back <= std::min<size_t>(4, lookups_.size()); ++back) {
      if (match(lookups_.size() - back, keyspace, key) != nullptr) return true;
    }
    return false;
  }

  // A key that does not fit is left out. All the keys of one Get do fit.
  void add(Keyspace keyspace, Bytes key) {
    if (used_ + sizeof keyspace + key.size() > bytes_.size()) return;
    used_ +=
        lookups_.emplace_back(Lookup{TreeKey::write(&bytes_[used_], keyspace, key)}).key.size();
  }

 private:
  static constexpr size_t kBytes = 32 * kKiB;
  static_assert(kBytes >= kMaxReadRequestBytes * (sizeof(Keyspace) + 1));

  std::vector<Lookup> lookups_;
  std::vector<char> bytes_ = std::vector<char>(kBytes);
  size_t used_ = 0;
};

}  // namespace ikada::storage
