#pragma once

#include "client/core.h"
#include "tests/sim/timeline.h"

namespace ikada::sim {

// Something besides the nodes that acts as time passes.
class Actor {
 public:
  virtual ~Actor() = default;
  virtual Instant next_turn() const = 0;
  virtual void take_turn() = 0;
};

// The production client, which the arena gives its turns.
class ArenaClient : public Actor {
 public:
  // Using it makes the client take a turn, to send what was queued.
  virtual client::Core& core() = 0;

  // With kNever, it dies.
  void pause_until(Instant time) { paused_until_ = time; }

 protected:
  Instant paused_until_;
};

// All that a workload needs of a cluster, so that the same clients and checks serve the simulated
// one and real processes. One thread drives it.
class Arena {
 public:
  virtual ~Arena() = default;

  virtual Instant now() const = 0;
  virtual void tell(const std::string& line) const = 0;
  virtual uint64_t next_seed() = 0;

  // How long past its deadline a call may seem to end.
  virtual Duration leeway() const = 0;

  virtual size_t shard_count() const = 0;
  bool sharded() const { return shard_count() > 1; }
  virtual NodeId any_node(Random& dice) const = 0;

  virtual ArenaClient& add_client(Duration timeout) = 0;

  // The actor must stay for as long as the arena runs.
  void add(Actor& actor) { actors_.push_back(&actor); }

  // Returns whether `done` came true in time.
  [[nodiscard]] bool run_until(const std::function<bool()>& done, Duration limit = 10s) {
    for (const Instant end = now() + limit; !done(); step(end)) {
      if (now() >= end) return false;
    }
    return true;
  }

 protected:
  // Waits for the next thing to happen, though not past `end`, and gives out the turns that are
  // due.
  virtual void step(Instant end) = 0;

  std::list<Actor*> actors_;  // an actor may add others during its turn
};

}  // namespace ikada::sim
