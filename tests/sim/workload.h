#pragma once

#include <list>
#include <map>

#include "tests/sim/arena.h"
#include "tests/sim/linearizability.h"

namespace ikada::sim {

// Clients that put, delete, add, get and scan at random, and the record of what they were told.
class Workload final : public Actor {
 public:
  Workload(Arena& arena, size_t clients, Duration mean_pause);

  Instant next_turn() const override { return next_turn_; }
  void take_turn() override;

  void stop() { next_turn_ = kNever; }
  bool idle() const;

  // Writes a key, and then reads them all. Returns whether the cluster let it in time.
  [[nodiscard]] bool write_and_read_back(Duration limit);

  // Throws Violation unless every key's history is linearizable.
  void check() const;

  uint64_t acknowledged() const { return acknowledged_; }
  uint64_t unknown() const { return unknown_; }

 private:
  struct User {
    ArenaClient& client;
    Duration timeout;
    size_t in_flight = 0;
    uint64_t writes = 0;

    // Of the acknowledged writes to each shard, by order of submission.
    std::map<ShardId, std::map<uint64_t, uint64_t>> versions;
  };

  void act(User& user);
  void write(User& user, size_t key);
  void get(User& user, size_t key, ReadOptions options);
  void scan(User& user, size_t first_key, uint32_t limit, ReadOptions options);
  Callback track(User& user, Callback done);
  RegisterCall::Value parse(size_t key, Bytes value) const;
  void record_read(size_t key, RegisterCall::Value value, uint64_t began);
  std::string value_for(int64_t id) const;

  Arena& arena_;
  Random random_;
  Duration mean_pause_;
  Instant next_turn_;
  std::list<User> users_;

  std::vector<std::string> keys_;
  std::vector<size_t> value_sizes_;
  std::vector<std::vector<RegisterCall>> histories_;
  uint64_t moment_ = 0;
  uint64_t acknowledged_ = 0;
  uint64_t unknown_ = 0;
  size_t scanned_to_ = 0;
};

}  // namespace ikada::sim
