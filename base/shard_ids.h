#pragma once

#include <bit>
#include <cstddef>
#include <vector>

#include "base/ids.h"
#include "base/limits.h"

namespace ikada {

// The shards of a cluster that has `count`, in order. It allocates.
inline std::vector<ShardId> shard_ids(size_t count) {
  std::vector<ShardId> ids(count);
  for (size_t n = 0; n < count; ++n) ids[n] = {static_cast<uint16_t>(n)};
  return ids;
}

// A bit for each shard.
class ShardSet {
 public:
  static_assert(kMaxShards <= 64);

  static ShardSet only(ShardId shard) {
    ShardSet set;
    return set.add(shard), set;
  }

  bool empty() const { return bits_ == 0; }
  size_t size() const { return std::popcount(bits_); }
  void add(ShardId shard) { bits_ |= uint64_t{1} << shard.value; }
  void add(ShardSet others) { bits_ |= others.bits_; }
  void remove(ShardId shard) { remove(only(shard)); }
  void remove(ShardSet others) { bits_ &= ~others.bits_; }

  void for_each(auto visit) const {
    for (uint64_t rest = bits_; rest != 0; rest &= rest - 1) {
      visit(ShardId{static_cast<uint16_t>(std::countr_zero(rest))});
    }
  }

  static auto fields(auto& self) { return std::tie(self.bits_); }

 private:
  uint64_t bits_ = 0;
};

}  // namespace ikada
