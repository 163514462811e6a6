#pragma once

// What the nodes know of each other and of every shard, and how a node is given a replica.

#include <string>
#include <vector>

#include "base/membership.h"

namespace ikada::protocol {

// Where a node at `base` listens for this worker of its own.
constexpr Address worker_address(Address base, size_t worker) {
  return {base.ip, static_cast<uint16_t>(base.port + worker)};
}

constexpr size_t worker_of(ShardId shard, size_t workers) { return shard.value % workers; }

struct NodeFacts {
  NodeId id;
  Address address;       // its base address
  uint16_t workers = 1;  // a guess until it has been heard from
  bool live = false;     // it was heard from lately

  Address address_for(ShardId shard) const {
    return worker_address(address, worker_of(shard, workers));
  }

  static auto fields(auto& self) {
    return std::tie(self.id, self.address, self.workers, self.live);
  }
};

// Each part only ever moves forwards, so two accounts of a shard merge in any order.
struct ShardFacts {
  Term term;  // the latest that is known to have had a leader
  NodeId leader;
  Term chosen_term;       // the latest whose leader an operator chose
  Membership membership;  // committed; at index 0 it is only what `init` planned, or empty

  static auto fields(auto& self) {
    return std::tie(self.term, self.leader, self.chosen_term, self.membership);
  }
};

// Any worker answers it, whatever shard the envelope names.
struct MapRequest {
  uint64_t id = 0;

  static auto fields(auto& self) { return std::tie(self.id); }
};

struct MapReply {
  uint64_t id = 0;
  NodeId sender;
  std::vector<NodeFacts> nodes;  // the sender too, and those that hold no replica
  std::vector<ShardFacts> shards;

  static auto fields(auto& self) { return std::tie(self.id, self.sender, self.nodes, self.shards); }
};

// Has a node make a blank replica, which only a change of the committed membership at `based_on`
// can admit. If any other change comes first, the node deletes it again. A repeat does nothing.
struct AddReplica {
  uint64_t id = 0;
  Index based_on;

  static auto fields(auto& self) { return std::tie(self.id, self.based_on); }
};

struct ReplicaAdded {
  uint64_t id = 0;
  std::string refusal;
  Member learner;  // as ChangeMembership must list it

  static auto fields(auto& self) { return std::tie(self.id, self.refusal, self.learner); }
};

// From one worker to another. The dataplane defines the body.
struct GossipMessage {
  Tail body;

  static auto fields(auto& self) { return std::tie(self.body); }
};

}  // namespace ikada::protocol
