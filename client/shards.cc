#include "client/shards.h"

#include "base/overloaded.h"
#include "protocol/sharding.h"

namespace ikada::client {

using namespace protocol;

Shard::Shard(Transport& transport, const std::vector<Address>& seeds, ShardId id,
             const LaneOptions& options, Random& random)
    : router(transport, seeds, id, random),
      writes(router, options, random.next()),
      reads(router, options, random.next()),
      options_(options),
      random_(random) {}

WriteLane& Shard::lane(std::unique_ptr<WriteLane>& lane, WriteLane::Order order) {
  if (!lane) lane = std::make_unique<WriteLane>(router, options_, random_.next(), order);
  return *lane;
}

void Shard::each_write_lane(auto& self, auto visit) {
  visit(self.writes);
  if (self.moves_) visit(*self.moves_);
  if (self.fences_) visit(*self.fences_);
}

bool Shard::handle(Address from, const Message& message, Instant now) {
  bool valid = true;
  std::visit(Overloaded{
                 [&](const WriteReply& reply) {
                   router.hear_write_reply(from);
                   each_write_lane(*this, [&](WriteLane& one) { valid &= one.handle(reply, now); });
                 },
                 [&](const SessionOpened& opened) {
                   each_write_lane(*this, [&](WriteLane& one) { one.handle(opened, now); });
                 },
                 [&](const ReadReply& reply) { valid = reads.handle(from, reply, now); },
                 [&](const Moved& moved) { router.handle(from, moved, now); },
                 [&](const auto&) { valid = false; },
             },
             message);
  return valid;
}

void Shard::tick(Instant now) {
  each_write_lane(*this, [&](WriteLane& one) { one.tick(now); });
  reads.tick(now);
}

void Shard::send(Instant now) {
  each_write_lane(*this, [&](WriteLane& one) { one.send(now); });
  reads.send(now);
}

Instant Shard::deadline() const {
  Instant soonest = reads.deadline();
  each_write_lane(*this,
                  [&](const WriteLane& one) { soonest = std::min(soonest, one.deadline()); });
  return soonest;
}

Shards::Shards(Transport& transport, std::vector<Address> nodes, const LaneOptions& options,
               Random& random)
    : transport_(transport),
      options_(options),
      random_(random),
      configured_seeds_(nodes.size()),
      seeds_(std::move(nodes)),
      shards_(1) {
  open({});
}

Shard& Shards::open(ShardId id) {
  shards_[id.value] = std::make_unique<Shard>(transport_, seeds_, id, options_, random_);
  return *shards_[id.value];
}

std::vector<ShardId> Shards::spanning(Bytes begin, Bytes end) const {
  if (const auto one = shard_of(Access{begin, bounded(end)}, count())) return {*one};
  return shard_ids(count());
}

void Shards::unpin(ShardId shard, const Snapshot::Pin& pin) {
  if (pin.replica) (*this)[shard].router.send(*pin.replica, CloseSnapshot{pin.id});
}

void Shards::unpin(const Snapshot& snapshot) {
  for (const auto& [shard, pin] : snapshot.pins) unpin(shard, pin);
}

bool Shards::handle(Address from, const Envelope& envelope, Instant now) {
  if (envelope.shard.value >= count()) return false;
  const auto* moved = std::get_if<Moved>(&envelope.message);
  if (moved != nullptr && !count_is_known()) {
    if (moved->shards == 0 || moved->shards > kMaxShards) return false;
    shards_.resize(moved->shards);
  }
  const bool valid = (*this)[envelope.shard].handle(from, envelope.message, now);
  if (moved != nullptr && !envelope.shard) learn_seeds();
  return valid;
}

// Shard 0 is served at its nodes' own addresses, where any shard can be asked for. So the client
// outlives all the nodes in its settings.
void Shards::learn_seeds() {
  seeds_.resize(configured_seeds_);
  for (const Member& member : shards_.front()->router.members()) {
    if (!std::ranges::contains(seeds_, member.address)) seeds_.push_back(member.address);
  }
}

void Shards::tick(Instant now) {
  for (const auto& shard : shards_) {
    if (shard) shard->tick(now);
  }
}

void Shards::send(Instant now) {
  shards_.front()->router.refresh(now);
  for (const auto& shard : shards_) {
    if (shard) shard->send(now);
  }
}

Instant Shards::deadline() const {
  Instant soonest = kNever;
  for (const auto& shard : shards_) {
    if (shard) soonest = std::min(soonest, shard->deadline());
  }
  return soonest;
}

}  // namespace ikada::client
