#pragma once

#include "tests/faults/deck.h"
#include "tests/faults/story.h"
#include "tests/faults/testbed.h"

namespace ikada::faults {

// Changes the cluster's members with the `ikada` command, while the faults go on.
class Operator {
 public:
  Operator(Testbed& testbed, Story& story, uint64_t seed)
      : testbed_(testbed), story_(story), random_(seed) {}

  // Starts one change. The cluster must be healthy.
  void begin();

  // Starts the new node once the command asks for it, and runs a command that gave up again.
  // Returns whether the change is complete.
  bool attend();

  // Removing a node while it and its successor were down has left a shard short of a voter. The
  // cluster must be healthy.
  void make_up_voters();

 private:
  void grow_or_shrink();
  void replace();
  void move_replica();
  void transfer_leadership();

  size_t any_occupied();
  void launch(const Command& arguments);
  void admit(size_t host, const Command& arguments);

  Testbed& testbed_;
  Story& story_;
  Random random_;
  Deck<void (Operator::*)()> changes_{&Operator::grow_or_shrink, &Operator::grow_or_shrink,
                                      &Operator::replace, &Operator::move_replica,
                                      &Operator::transfer_leadership};
  Command command_;
  std::optional<tests::Program> running_;
  Host* joining_ = nullptr;
  Host* leaving_ = nullptr;
};

}  // namespace ikada::faults
