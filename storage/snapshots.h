#pragma once

#include <absl/container/flat_hash_map.h>

#include <deque>
#include <list>
#include <map>

#include "base/time.h"
#include "protocol/key_span.h"
#include "storage/values.h"

namespace ikada::storage {

struct SnapshotLimits {
  size_t count = 16'384;
  size_t bytes = 32 * kMiB;
  Duration idle_lifetime = 10s;
};

// Clients' read snapshots on this replica. While any is open, the values that writes replace are
// kept, so that the tree can be read as of an earlier version. Past a limit the oldest is dropped.
class Snapshots {
 public:
  explicit Snapshots(SnapshotLimits limits) : limits_(limits) {}

  // Returns false, having done nothing, if it is open already. It is in doubt if it may lack a
  // transaction that another shard has committed.
  bool open(uint64_t id, Keyspace keyspace, Version version, Instant now, bool in_doubt = false);
  bool in_doubt(uint64_t id) const { return by_id_.at(id)->in_doubt; }

  // Its version, unless it is gone. This starts its lifetime anew.
  std::optional<Version> use(uint64_t id, Keyspace keyspace, Instant now);

  void close(uint64_t id);
  void close_all();

  // Closes what has been idle too long, and frees some of what nobody needs any more. Returns
  // whether there is more to free.
  bool tidy(Instant now);

  // Whether keep() must hear of writes to this keyspace.
  bool watches(Keyspace keyspace) const {
    return !by_age_.empty() && watchers_.contains(keyspace.value);
  }
  void keep(Bytes key, Value old, Version replaced_by);

  // A key's value as of `version`, given the one that it has now.
  Value as_of(Bytes key, Value present, Version version) const;

  // The first key of the span that has a replaced value.
  std::optional<Bytes> first_in(const protocol::KeySpan& span) const;

  size_t bytes() const { return bytes_; }

 private:
  struct Lease {
    uint64_t id;
    Keyspace keyspace;
    Version version;
    Instant expires;
    bool in_doubt;
  };

  struct Replaced {
    Version version;
    std::string bytes;
  };

  // A key, and the version that replaced its value.
  using Probe = std::pair<Bytes, Version>;
  struct ByKeyAndVersion {
    using is_transparent = void;
    bool operator()(Probe left, Probe right) const { return left < right; }
  };
  using History = std::map<std::pair<std::string, Version>, Replaced, ByKeyAndVersion>;

  static size_t cost_of(const History::value_type& entry);
  bool free_oldest();

  SnapshotLimits limits_;
  std::list<Lease> by_age_;
  absl::flat_hash_map<uint64_t, std::list<Lease>::iterator> by_id_;
  absl::flat_hash_map<uint32_t, size_t> watchers_;

  History history_;
  std::deque<History::iterator> in_order_kept_;
  size_t bytes_ = 0;
};

}  // namespace ikada::storage
