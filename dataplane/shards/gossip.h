#pragma once

#include "dataplane/metrics.h"
#include "dataplane/shards/courier.h"

namespace ikada::dataplane {

// Says who is speaking, and how much it knows. A node's address and workers are only ever learned
// from its own beacons, so they need no version: the next beacon corrects a late one.
struct Beacon {
  protocol::NodeFacts node;
  uint64_t digest = 0;
  bool retiring = false;
  bool is_answer = false;

  static auto fields(auto& self) {
    return std::tie(self.node, self.digest, self.retiring, self.is_answer);
  }
};

struct PulseRequest {
  static auto fields(auto& /*self*/) { return std::tie(); }
};

// About the envelope's shard.
using GossipBody = std::variant<Beacon, protocol::ShardFacts, PulseRequest, Pulse>;

// Keeps the Atlases of all workers alike. Each worker trades beacons with every node's first
// worker, and two that differ send each other all they know. While they agree, nothing else is
// sent.
class Gossip {
 public:
  // Takes what is said for the sake of status pages.
  class Listener {
   public:
    virtual void asked(Address from, ShardId shard, Instant now) = 0;
    virtual void heard(ShardId shard, const Pulse& pulse, Instant now) = 0;

   protected:
    ~Listener() = default;
  };

  Gossip(const WorkerOptions& options, Atlas& atlas, Courier& courier)
      : options_(options), atlas_(atlas), courier_(courier) {}

  // Returns false if the message is malformed.
  bool handle(Address from, ShardId shard, Bytes body, Listener& listener, Instant now);

  // Tells every worker at once, without waiting for the beacons.
  void announce(ShardId shard);

  // Has the other nodes give this one no leadership.
  void retire() { retiring_ = true; }

  void advance(Instant now);
  Instant deadline() const { return next_round_; }

 private:
  bool handle(Address from, const Beacon& beacon, Instant now);
  void send(Address to, ShardId shard, const GossipBody& body);
  Beacon beacon(bool is_answer) const;

  const WorkerOptions& options_;
  Atlas& atlas_;
  Courier& courier_;
  Instant next_round_;
  size_t nodes_greeted_ = 0;
  bool retiring_ = false;
};

}  // namespace ikada::dataplane
