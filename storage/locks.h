#pragma once

#include <absl/container/btree_map.h>

#include <memory>

#include "protocol/two_phase.h"
#include "storage/claims.h"

namespace ikada::storage {

// What the prepared transactions and the fences of one shard keep others from doing. It is
// replicated state. Readers share a key or a range, and a writer has it alone.
class Locks {
 public:
  struct Holder {
    uint64_t hold = 0;  // counts up, and is never used twice; 0 once a fence is lowered
    Keyspace keyspace;
    bool kept_a_writer_waiting = false;
    std::string encoded;
    protocol::Move move;  // a Prepare or a Fence, which points into `encoded`

    const protocol::Prepare& prepare() const { return std::get<protocol::Prepare>(move); }
    const protocol::Fence& fence() const { return std::get<protocol::Fence>(move); }
    static auto fields(auto& self) {
      return std::tie(self.hold, self.keyspace, self.kept_a_writer_waiting, self.encoded);
    }
  };

  template <class Name>
  using Holders = absl::btree_map<Name, std::unique_ptr<Holder>>;

  bool empty() const { return prepared_.empty() && fences_.empty(); }
  const Holders<protocol::TxnId>& prepared() const { return prepared_; }
  const Holders<uint64_t>& fences() const { return fences_; }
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

  // Whether a transaction that was prepared no later than `through` may yet write what this reads.
  bool may_change(Keyspace keyspace, const protocol::Access& read,
                  uint64_t through = UINT64_MAX) const;
  bool may_change_anything(Keyspace keyspace) const { return claims_.has_writers(keyspace); }
  bool may_change_anything() const { return claims_.has_writers(); }

  void save(std::string& out) const;
  [[nodiscard]] bool load(Decoder& saved);

  // At least what save() would write.
  size_t saved_bytes() const { return kHeaderBytes + holder_bytes_; }

 private:
  static constexpr size_t kHeaderBytes = 20;

  // Null if its name is taken.
  const Holder* add(Holder holder);
  bool clash(Keyspace keyspace, const protocol::Access& access, uint64_t through) const;

  Holders<protocol::TxnId> prepared_;
  Holders<uint64_t> fences_;
  mutable Claims claims_;  // asking may build an index
  uint64_t newest_hold_ = 0;
  size_t holder_bytes_ = 0;
};

}  // namespace ikada::storage
