#include "client/split_txn.h"

#include "protocol/sharding.h"

namespace ikada::client {

using namespace protocol;

std::optional<ShardId> sole_shard_of(const Transact& txn, size_t shards) {
  std::optional<ShardId> sole;
  const bool alike = all_accesses(txn, [&](const Access& access) {
    const std::optional<ShardId> shard = shard_of(access, shards);
    if (!sole) sole = shard;
    return shard && shard == sole;
  });
  return alike ? std::optional(sole.value_or(ShardId{})) : std::nullopt;
}

// A filed result has its steps in the order of one division. So after a restore into another number
// of shards, the id must count as another write's.
SplitTxn::SplitTxn(const Transact& txn, Bytes placed, size_t shards)
    : id_(txn.id), fingerprint_(fingerprint_of(txn) + shards) {
  parts_.reserve(2);
  for (Bytes rest = txn.guards; !rest.empty();) {
    const auto guard = take_front<Guard>(rest);
    const std::optional<ShardId> shard = shard_of(access_of(guard), shards);
    if (!shard) {
      refusal_ =
          "a guard's range must lie within one shard, since versions compare only there; "
          "give its keys one {tag}, or read the range in an interactive transaction";
    }
    encode_onto(part_for(shard.value_or(ShardId{})).guards, guard);
  }
  const bool grown = !placed.empty();
  while (!placed.empty()) {
    const auto one = take_front<PlacedGuard>(placed);
    encode_onto(part_for(one.shard).guards, Guard(one.guard));
  }
  divide_steps(txn.then, 0, shards);
  divide_steps(txn.otherwise, 1, shards);
  std::swap(*std::ranges::max_element(parts_, {}, &Part::bytes), parts_.back());
  for (const Part& part : parts_) {
    if (grown && refusal_.empty()) refusal_ = broken_limit(part.as_txn());
  }
}

SplitTxn::Part& SplitTxn::part_for(ShardId shard) {
  const auto found = std::ranges::find(parts_, shard, &Part::shard);
  return found != parts_.end() ? *found : parts_.emplace_back(Part{shard});
}

void SplitTxn::divide_steps(Bytes steps, size_t branch, size_t shards) {
  while (!steps.empty()) {
    const auto step = take_front<Step>(steps);
    const auto give_to = [&](ShardId shard) {
      Part& part = part_for(shard);
      encode_onto(part.branches[branch], step);
      return Origin{shard, part.steps[branch]++};
    };
    // A range without a tag goes to every shard, and any of their results will do.
    const std::optional<ShardId> sole = shard_of(access_of(step), shards);
    origins_[branch].push_back(give_to(sole.value_or(ShardId{})));
    for (ShardId shard{1}; !sole && shard.value < shards; ++shard.value) give_to(shard);
  }
}

size_t SplitTxn::bytes() const {
  size_t total = 0;
  for (const Part& part : parts_) total += part.bytes();
  return total;
}

void SplitTxn::reorder(bool guards_held, Result& result) const {
  const size_t branch = guards_held ? 0 : 1;
  std::array<size_t, kMaxShards> first_of{};
  size_t total = 0;
  for (const Part& part : parts_) {
    first_of[part.shard.value] = std::exchange(total, total + part.steps[branch]);
  }
  auto by_part = std::exchange(result.steps, {});
  by_part.resize(total);
  result.steps.reserve(origins_[branch].size());
  for (const Origin origin : origins_[branch]) {
    result.steps.push_back(std::move(by_part[first_of[origin.shard.value] + origin.step]));
  }
}

}  // namespace ikada::client
