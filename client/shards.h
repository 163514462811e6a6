#pragma once

#include <memory>

#include "client/read_lane.h"
#include "client/write_lane.h"
#include "protocol/two_phase.h"

namespace ikada::client {

// A client's dealings with one shard.
class Shard {
 public:
  Shard(protocol::Transport& transport, const std::vector<Address>& seeds, ShardId id,
        const LaneOptions& options, Random& random);

  // Apart from `writes`, which may be waiting for the very lock that a move will end. Fences need
  // no session, so a read-only key can raise them.
  WriteLane& moves() { return lane(moves_, WriteLane::Order::kBySession); }
  WriteLane& fences() { return lane(fences_, WriteLane::Order::kNone); }

  [[nodiscard]] bool handle(Address from, const protocol::Message& message, Instant now);
  void tick(Instant now);
  void send(Instant now);
  Instant deadline() const;

  Router router;
  WriteLane writes;
  ReadLane reads;

 private:
  WriteLane& lane(std::unique_ptr<WriteLane>& lane, WriteLane::Order order);
  static void each_write_lane(auto& self, auto visit);

  LaneOptions options_;
  Random& random_;
  std::unique_ptr<WriteLane> moves_;
  std::unique_ptr<WriteLane> fences_;
};

// The shards that a client has used. Until a node has told it otherwise, it takes there to be one.
class Shards {
 public:
  Shards(protocol::Transport& transport, std::vector<Address> nodes, const LaneOptions& options,
         Random& random);

  uint16_t count() const { return static_cast<uint16_t>(shards_.size()); }
  bool count_is_known() const { return shards_.front()->router.ever_answered(); }

  Shard& operator[](ShardId id) { return shards_[id.value] ? *shards_[id.value] : open(id); }

  // Those that may hold keys of this range.
  std::vector<ShardId> spanning(Bytes begin, Bytes end) const;

  // Tells its replica once. If that is lost, the pin expires.
  void unpin(ShardId shard, const Snapshot::Pin& pin);
  void unpin(const Snapshot& snapshot);

  [[nodiscard]] bool handle(Address from, const protocol::Envelope& envelope, Instant now);
  void tick(Instant now);
  void send(Instant now);
  Instant deadline() const;

 private:
  Shard& open(ShardId id);
  void learn_seeds();

  protocol::Transport& transport_;
  LaneOptions options_;
  Random& random_;
  size_t configured_seeds_;
  std::vector<Address> seeds_;  // the configured nodes, then any other replicas of shard 0
  std::vector<std::unique_ptr<Shard>> shards_;
};

}  // namespace ikada::client
