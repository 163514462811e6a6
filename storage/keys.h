#pragma once

#include <array>
#include <span>
#include <vector>

#include "base/assert.h"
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
    store(to, __builtin_bswap32(keyspace.value));
    return {to, copy_bytes(to + sizeof keyspace, key)};
  }
  static Bytes user_part(Bytes tree_key) { return tree_key.substr(sizeof(Keyspace)); }

 private:
  std::array<char, kMaxTreeKeyBytes + 1> bytes_;  // one more for a scan's bound
  size_t size_;
};

// Tree keys that are gathered to be prefetched together.
class KeyBatch {
 public:
  std::span<const Bytes> keys() const { return keys_; }

  void clear() {
    keys_.clear();
    used_ = 0;
  }

  // A key that does not fit is left out. All the keys of one Get do fit.
  void add(Keyspace keyspace, Bytes key) {
    if (used_ + sizeof keyspace + key.size() > bytes_.size()) return;
    used_ += keys_.emplace_back(TreeKey::write(&bytes_[used_], keyspace, key)).size();
  }

 private:
  static constexpr size_t kBytes = 32 * kKiB;
  static_assert(kBytes >= kMaxReadRequestBytes * (sizeof(Keyspace) + 1));

  std::vector<Bytes> keys_;
  std::vector<char> bytes_ = std::vector<char>(kBytes);
  size_t used_ = 0;
};

}  // namespace ikada::storage
