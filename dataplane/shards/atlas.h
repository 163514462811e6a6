#pragma once

#include <optional>

#include "dataplane/shards/options.h"
#include "protocol/messages.h"

namespace ikada::dataplane {

// What one worker knows of the whole cluster: the nodes, and who leads and holds each shard. It
// may lag, so it guides messages and decides nothing that must be safe, except
// that its memberships are committed ones.
class Atlas {
 public:
  struct Node {
    protocol::NodeFacts facts;
    Instant known_since;
    std::optional<Instant> heard_at;
    Instant live_since;
    bool retiring = false;
  };

  Atlas(const WorkerOptions& options, Instant now);

  const std::vector<Node>& nodes() const { return nodes_; }
  const Node* find(NodeId id) const;
  const std::vector<protocol::ShardFacts>& shards() const { return shards_; }
  const protocol::ShardFacts& operator[](ShardId shard) const { return shards_[shard.value]; }

  // Equal on two workers that know the same of every shard.
  uint64_t digest() const { return digest_; }

  // Returns whether any of it was news.
  bool learn(ShardId shard, const protocol::ShardFacts& facts, Instant now);
  bool learn_leader(ShardId shard, Term term, NodeId leader);
  bool learn_membership(ShardId shard, const Membership& committed, Instant now);
  bool learn_choice(ShardId shard, Term chosen_term);

  // A node that somebody has named, and one that has spoken for itself.
  void mention(const Member& member, Instant now);
  void heard(const protocol::NodeFacts& facts, bool retiring, Instant now);

  // Marks the nodes that have fallen silent, and in time forgets those that hold nothing.
  void age(Instant now);

  // Where the member's worker for this shard listens.
  Address address_of(const Member& member, ShardId shard) const;
  bool is_worker(Address address) const;

  // With the addresses of the workers that own the shard.
  protocol::Moved moved(ShardId shard, Term term, NodeId sender, NodeId leader, Index index,
                        std::vector<Member> members) const;
  protocol::MapReply map(uint64_t id) const;

 private:
  Node* admit(NodeId id, Address address, Instant now);
  bool is_named(NodeId id) const;
  bool update_digest();

  NodeId self_;
  Duration silence_;
  std::vector<Node> nodes_;
  std::vector<protocol::ShardFacts> shards_;
  uint64_t digest_ = 0;
};

}  // namespace ikada::dataplane
