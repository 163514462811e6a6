#pragma once

#include <set>

#include "tests/faults/live_arena.h"

namespace ikada::faults {

// Megabytes of plain puts, which keep logs wrapping, pools evicting and files growing. They stay
// for many rounds, so they also show a write that is lost long after it was acknowledged.
class Ballast final : public sim::Actor {
 public:
  static constexpr uint32_t kKeyspace = 1;

  // What became of one round's puts. Any other may or may not have happened.
  struct Receipts {
    uint64_t round;
    std::set<uint64_t> acknowledged;
    std::set<uint64_t> failed;
  };

  Ballast(LiveArena& arena, uint64_t round);

  Instant next_turn() const override { return next_turn_; }
  void take_turn() override;

  void stop() { next_turn_ = kNever; }
  bool idle() const { return in_flight_ == 0; }
  const Receipts& receipts() const { return receipts_; }

  // Throws a Violation unless the cluster holds what the receipts say.
  static void audit(Client& client, const Receipts& receipts);

 private:
  LiveArena& arena_;
  sim::ArenaClient& client_;
  Instant next_turn_;
  uint64_t started_ = 0;
  size_t in_flight_ = 0;
  Receipts receipts_;
};

}  // namespace ikada::faults
