#pragma once

#include <span>

#include "client/results.h"
#include "protocol/two_phase.h"

namespace ikada::client {

// A guard on the keys that one shard holds of a range.
struct PlacedGuard {
  ShardId shard;
  protocol::RangeUnchanged guard;

  static auto fields(auto& self) { return std::tie(self.shard, self.guard); }
};

// The one shard that holds all that a well-formed transaction touches, if there is one.
std::optional<ShardId> sole_shard_of(const protocol::Transact& txn, size_t shards);

// A transaction, divided among the shards that it touches. The same transaction always divides in
// the same way.
class SplitTxn {
 public:
  struct Part {
    ShardId shard;
    std::string guards;
    std::array<std::string, 2> branches;  // then, otherwise
    std::array<uint32_t, 2> steps{};      // in each

    protocol::Transact as_txn(Bytes id = {}) const {
      return {id, guards, branches[0], branches[1]};
    }
    size_t bytes() const { return guards.size() + branches[0].size() + branches[1].size(); }
  };

  // `txn` must be well formed, and `placed` holds PlacedGuards.
  SplitTxn(const protocol::Transact& txn, Bytes placed, size_t shards);

  // Why it cannot be run, or nothing.
  std::string_view refusal() const { return refusal_; }

  Bytes id() const { return id_; }
  uint64_t fingerprint() const { return fingerprint_; }

  // The home comes last. It takes no lock, so the largest part is chosen.
  std::span<const Part> parts() const { return parts_; }
  const Part& home() const { return parts_.back(); }
  std::span<const Part> others() const { return parts().first(parts_.size() - 1); }

  size_t bytes() const;

  // Turns a result whose steps are in the order of parts() into one in the caller's order.
  void reorder(bool guards_held, Result& result) const;

 private:
  struct Origin {
    ShardId shard;
    uint32_t step = 0;
  };

  Part& part_for(ShardId shard);
  void divide_steps(Bytes steps, size_t branch, size_t shards);

  std::string id_;
  uint64_t fingerprint_;
  std::string_view refusal_;
  std::vector<Part> parts_;
  std::array<std::vector<Origin>, 2> origins_;  // of each step of each branch
};

}  // namespace ikada::client
