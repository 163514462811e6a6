#pragma once

#include <absl/container/btree_set.h>

#include <map>
#include <vector>

#include "protocol/access.h"
#include "protocol/two_phase.h"

namespace ikada::storage {

// What the prepared transactions and the fences of one shard keep others from doing. It is
// replicated state. Readers share a key or a range, and a writer has it alone.
class Locks {
 public:
  struct Holder {
    uint64_t hold = 0;  // counts up, and is never used twice
    Keyspace keyspace;
    bool kept_a_writer_waiting = false;
    std::string move;  // the Prepare or the Fence

    protocol::Move decoded() const { return *decode<protocol::Move>(move); }
    static auto fields(auto& self) {
      return std::tie(self.hold, self.keyspace, self.kept_a_writer_waiting, self.move);
    }
  };

  bool empty() const { return holders_.empty(); }
  const std::map<uint64_t, Holder>& holders() const { return holders_; }
  uint64_t newest_hold() const { return newest_hold_; }

  const Holder* find(const protocol::TxnId& txn) const;
  const Holder* find_fence(uint64_t id) const;

  // `move` is a well-formed Prepare or Fence that holds nothing yet. Nothing is checked.
  const Holder& acquire(Keyspace keyspace, Bytes move);
  void release(const Holder& holder);

  // Whether this must wait, or abort. A fence that is the cause remembers so.
  bool obstruct(Keyspace keyspace, const protocol::Access& access);
  bool obstruct(Keyspace keyspace, const protocol::Transact& txn);

  // Whether fences have kept a writer waiting, whose turn it therefore is.
  bool owe_writers_a_turn() const;

  // Whether a transaction that was prepared no later than `through` may yet write there.
  bool may_change(Keyspace keyspace, const protocol::Access& access,
                  uint64_t through = UINT64_MAX) const;
  bool may_change_anything(Keyspace keyspace) const {
    return may_change(keyspace, {{}, protocol::bounded({})});
  }
  bool may_change_anything() const { return !writers_.keys.empty() || !writers_.ranges.empty(); }

  void save(std::string& out) const;
  [[nodiscard]] bool load(Decoder& saved);

  // At least what save() would write.
  size_t saved_bytes() const { return kHeaderBytes * (holders_.size() + 1) + move_bytes_; }

 private:
  static constexpr size_t kHeaderBytes = 20;

  // The claims of one kind. Their keys point into the holders' moves.
  struct Claims {
    using Key = std::tuple<Keyspace, Bytes, uint64_t>;
    using Range = std::pair<Bytes, Bytes>;
    struct Ranges {
      Keyspace keyspace;
      std::vector<Range> disjoint;  // in order
    };

    void add(const Holder& holder, const protocol::Access& access);
    void merge_ranges(uint64_t hold);
    void remove(const Holder& holder, const protocol::Access& access);
    bool meet(Keyspace keyspace, const protocol::Access& access, uint64_t through) const;

    absl::btree_set<Key> keys;
    std::map<uint64_t, Ranges> ranges;  // by hold
  };

  Claims& claims_for(const protocol::Access& access) { return access.writes ? writers_ : readers_; }
  const Holder& add(Holder holder);

  std::map<uint64_t, Holder> holders_;
  std::map<protocol::TxnId, Holder*> prepared_;
  std::map<uint64_t, std::pair<protocol::Fence, Holder*>> fences_;
  Claims readers_;
  Claims writers_;
  uint64_t newest_hold_ = 0;
  size_t move_bytes_ = 0;
};

}  // namespace ikada::storage
