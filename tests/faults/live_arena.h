#pragma once

#include "tests/faults/testbed.h"
#include "tests/sim/arena.h"

namespace ikada::faults {

// The simulator's workloads on real sockets and in real time, in a keyspace of their own.
class LiveArena final : public sim::Arena {
 public:
  LiveArena(const Testbed& testbed, uint32_t keyspace, uint64_t seed);
  ~LiveArena() override;

  Instant now() const override { return Instant::clock::now(); }
  void tell(const std::string& /*line*/) const override {}
  uint64_t next_seed() override { return random_.next(); }
  Duration leeway() const override { return 30s; }  // this thread may not get a core
  size_t shard_count() const override { return shards_; }
  NodeId any_node(Random& dice) const override { return nodes_[dice.below(nodes_.size())]; }

  sim::ArenaClient& add_client(Duration timeout) override { return add_client(timeout, keyspace_); }
  sim::ArenaClient& add_client(Duration timeout, uint32_t keyspace);

 private:
  class LiveClient;

  void step(Instant end) override;

  const cli::NetworkNamespace& network_;
  ClientSettings settings_;
  uint32_t keyspace_;
  size_t shards_;
  std::vector<NodeId> nodes_;
  Random random_;
  std::vector<std::unique_ptr<LiveClient>> clients_;
};

}  // namespace ikada::faults
