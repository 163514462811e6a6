#pragma once

#include <absl/container/btree_set.h>
#include <absl/container/flat_hash_map.h>

#include <map>
#include <vector>

#include "protocol/access.h"

namespace ikada::storage {

// The keys and ranges that prepared transactions read or may write. Their bytes stay their
// holders'.
//
// Keys are found by a checksum, since two that collide only wait for each other. Only a range needs
// them in order, so that order is kept only for as long as ranges keep asking.
class Claims {
 public:
  struct Claimant {
    uint64_t hold = 0;
    Keyspace keyspace;
    protocol::Transact txn;
  };

  void add(const Claimant& claimant);
  void remove(const Claimant& claimant);

  bool has_writers() const { return !writes_by_keyspace_.empty(); }
  bool has_writers(Keyspace keyspace) const { return writes_by_keyspace_.contains(keyspace.value); }

  // Before a range is asked about, the keys must be in order: call this with every claimant.
  bool is_ordered() const { return ordered_.has_value(); }
  void put_in_order(const std::vector<Claimant>& all);

  // Whether there is a claim that `access` cannot share. A writer newer than `through` is ignored.
  bool clash(Keyspace keyspace, const protocol::Access& access, uint64_t through);

 private:
  struct KeyClaims {
    uint32_t reads = 0;
    uint32_t writes = 0;
    uint64_t writer = 0;
  };

  using Range = std::pair<Bytes, Bytes>;
  struct RangeClaims {
    Keyspace keyspace;
    std::array<std::vector<Range>, 2> disjoint;  // to read and to write, each in order
  };

  // Whether it writes, then where, and who.
  using OrderedKey = std::tuple<bool, Keyspace, Bytes, uint64_t>;

  bool clash_with_key(Keyspace keyspace, const protocol::Access& key, uint64_t through) const;
  bool meets_keys(bool written, Keyspace keyspace, const protocol::Access& range,
                  uint64_t through) const;
  bool meets_ranges(bool written, Keyspace keyspace, const protocol::Access& access,
                    uint64_t through) const;

  absl::flat_hash_map<uint64_t, KeyClaims> keys_;
  std::map<uint64_t, RangeClaims> ranges_;  // by hold
  std::optional<absl::btree_set<OrderedKey>> ordered_;
  size_t ordered_in_vain_ = 0;  // keys, since a range last asked
  absl::flat_hash_map<uint32_t, size_t> writes_by_keyspace_;
};

}  // namespace ikada::storage
