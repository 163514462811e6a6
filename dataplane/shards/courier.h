#pragma once

#include <string>

#include "dataplane/shards/atlas.h"
#include "protocol/transport.h"

namespace ikada::dataplane {

// Takes a worker's messages to wherever they go. Those for the worker itself, as from one of its
// shards to another, wait for its next turn and never touch the port.
class Courier {
 public:
  Courier(protocol::Transport& transport, const Atlas& atlas, Address own)
      : transport_(transport), atlas_(atlas), own_(own) {}

  const protocol::Transport& transport() const { return transport_; }
  const Atlas& atlas() const { return atlas_; }

  // Queues one message made of `parts`. Without room it is dropped, and false is returned.
  template <class... Ts>
  bool send(Address to, const Ts&... parts) {
    if (to != own_) return transport_.send(to, parts...);
    if (local_.size() > kMaxLocalBytes) return false;
    encode_onto(local_, Varint{encoded_size(parts...)}, parts...);
    return true;
  }

  // To the shard's leader, or to all its replicas if there is doubt about who that is.
  void send_to_shard(ShardId shard, const protocol::Message& message) {
    const protocol::ShardFacts& facts = atlas_[shard];
    const Atlas::Node* leader = atlas_.find(facts.leader);
    const bool certain =
        leader != nullptr && leader->facts.live && facts.membership.find(facts.leader) != nullptr;
    for (const Member& member : facts.membership.members) {
      const Atlas::Node* node = atlas_.find(member.id);
      if (node == nullptr || (certain && node != leader)) continue;
      send(node->facts.address_for(shard), shard, message);
    }
  }

  bool has_local_messages() const { return !local_.empty(); }

  void deliver_local_messages(protocol::Transport::Receiver& receiver, Instant now) {
    local_.swap(delivering_);
    for (Bytes rest = delivering_; !rest.empty();) {
      receiver.receive(own_, Authority::kPeer, take_front<Bytes>(rest), now);
    }
    delivering_.clear();
  }

 private:
  static constexpr size_t kMaxLocalBytes = 1 * kMiB;

  protocol::Transport& transport_;
  const Atlas& atlas_;
  Address own_;
  std::string local_;
  std::string delivering_;
};

}  // namespace ikada::dataplane
