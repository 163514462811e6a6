#pragma once

#include <deque>

#include "tests/sim/arena.h"
#include "tests/sim/safety.h"

namespace ikada::sim {

// Tiny pools, logs and windows, so that rare paths are common.
dataplane::ReplicaOptions small_options();

// A client on a simulated port.
class SimClient final : public ArenaClient {
 public:
  SimClient(const Timeline& timeline, SimNetwork& network, Address at, std::vector<Address> nodes,
            Duration timeout, uint64_t seed);

  client::Core& core() override {
    touched_ = true;
    return core_;
  }

  Instant next_turn() const override;
  void take_turn() override;

  const Address address;

 private:
  SealedSimPort port_;
  client::Core core_;
  bool touched_ = false;
};

class Cluster;

// Holds one kind of key, and sends whatever it is told to. It joins the cluster's actors.
class Caller final : public Actor, private protocol::Transport::Receiver {
 public:
  Caller(Cluster& cluster, Authority role);

  void send(Address to, protocol::Message message, const auto&... tail) {
    send(to, ShardId{}, std::move(message), tail...);
  }
  void send(Address to, ShardId shard, protocol::Message message, const auto&... tail) {
    transport_.send(to, protocol::Envelope{shard, std::move(message)}, tail...);
    transport_.flush();
  }
  const std::string& last_reply() const { return last_reply_; }

  Instant next_turn() const override;
  void take_turn() override;

 private:
  bool receive(Address from, Authority sender, Bytes message, Instant now) override;

  SealedSimPort port_;
  protocol::Transport transport_;
  std::string last_reply_;
};

// Nodes, clients and a network in one thread, driven by one seed. Safety is checked at every turn.
class Cluster : public Arena {
 public:
  // The founders are created but not started.
  Cluster(uint64_t seed, size_t founders, dataplane::ReplicaOptions options = small_options())
      : Cluster(seed, founders, dataplane::WorkerOptions{.replica = std::move(options)}) {}
  Cluster(uint64_t seed, size_t founders, dataplane::WorkerOptions options);

  const dataplane::WorkerOptions& options() const { return options_; }
  const std::vector<ShardId>& shards() const { return shards_; }
  size_t shard_count() const override { return shards_.size(); }
  const Safety& safety(ShardId shard = {}) const { return safeties_[shard.value]; }

  std::deque<SimNode>& nodes() { return nodes_; }
  SimNode& node(NodeId id) { return nodes_.at(id.value - 1); }

  // The running leader of the newest term, or null.
  SimNode* leader(ShardId shard = {});

  SimNode& add_joiner();
  SimClient& add_client(Duration timeout) override;

  // A host that nothing else uses.
  Address new_address() { return {++last_ip_, 7400}; }

  void start_all();

  // Cuts both directions between `host` and every node.
  void isolate(Address host);

  void run_for(Duration span);

  Instant now() const override { return timeline.now(); }
  void tell(const std::string& line) const override { timeline.tell(line); }
  uint64_t next_seed() override { return random.next(); }
  Duration leeway() const override { return 1ms; }
  NodeId any_node(Random& dice) const override { return nodes_[dice.below(nodes_.size())].id(); }

  Timeline timeline;
  Random random;
  SimNetwork network;

 private:
  SimNode& add_node(Address at, std::vector<Member> founders);
  void step(Instant end) override;

  dataplane::WorkerOptions options_;
  std::vector<ShardId> shards_;
  std::deque<Safety> safeties_;
  uint32_t last_ip_ = 0xc6120000;  // 198.18.0.0
  std::deque<SimNode> nodes_;
  std::deque<SimClient> clients_;
};

}  // namespace ikada::sim
