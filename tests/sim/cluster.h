#pragma once

#include <deque>
#include <list>

#include "client/core.h"
#include "tests/sim/safety.h"

namespace ikada::sim {

// Tiny pools, logs and windows, so that rare paths are common.
dataplane::ReplicaOptions small_options();

// Something besides the nodes that acts in simulated time.
class Actor {
 public:
  virtual ~Actor() = default;
  virtual Instant next_turn() const = 0;
  virtual void take_turn() = 0;
};

// The production client on a simulated port.
class SimClient final : public Actor {
 public:
  SimClient(const Timeline& timeline, SimNetwork& network, Address at, std::vector<Address> nodes,
            Duration timeout, uint64_t seed);

  // Using it makes the client take a turn, to send what was queued.
  client::Core& core() {
    touched_ = true;
    return core_;
  }

  // With kNever, it dies.
  void pause_until(Instant time) { paused_until_ = time; }

  Instant next_turn() const override;
  void take_turn() override;

  const Address address;

 private:
  SealedSimPort port_;
  client::Core core_;
  bool touched_ = false;
  Instant paused_until_;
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
class Cluster {
 public:
  // The founders are created but not started.
  Cluster(uint64_t seed, size_t founders, dataplane::ReplicaOptions options = small_options())
      : Cluster(seed, founders, dataplane::WorkerOptions{.replica = std::move(options)}) {}
  Cluster(uint64_t seed, size_t founders, dataplane::WorkerOptions options);

  const dataplane::WorkerOptions& options() const { return options_; }
  const std::vector<ShardId>& shards() const { return shards_; }
  bool sharded() const { return shards_.size() > 1; }
  const Safety& safety(ShardId shard = {}) const { return safeties_[shard.value]; }

  std::deque<SimNode>& nodes() { return nodes_; }
  SimNode& node(NodeId id) { return nodes_.at(id.value - 1); }

  // The running leader of the newest term, or null.
  SimNode* leader(ShardId shard = {});

  SimNode& add_joiner();
  SimClient& add_client(Duration timeout);

  // A host that nothing else uses.
  Address new_address() { return {++last_ip_, 7400}; }

  // The actor must stay for as long as the cluster runs.
  void add(Actor& actor) { actors_.push_back(&actor); }

  void start_all();

  // Cuts both directions between `host` and every node.
  void isolate(Address host);

  void run_for(Duration span);

  // Returns whether `done` came true in time.
  [[nodiscard]] bool run_until(const std::function<bool()>& done, Duration limit = 10s);

  Timeline timeline;
  Random random;
  SimNetwork network;

 private:
  SimNode& add_node(Address at, std::vector<Member> founders);
  void step(Instant end);

  dataplane::WorkerOptions options_;
  std::vector<ShardId> shards_;
  std::deque<Safety> safeties_;
  uint32_t last_ip_ = 0xc6120000;  // 198.18.0.0
  std::deque<SimNode> nodes_;
  std::deque<SimClient> clients_;
  std::list<Actor*> actors_;  // an actor may add others during its turn
};

}  // namespace ikada::sim
