#pragma once

#include <map>

#include "tests/sim/operator.h"

namespace ikada::sim {

// Breaks things at random, within what Ikada promises to survive. Each seed draws its own mix: a
// fault that is left out of some runs lets the others reach states that it would mask.
class Nemesis final : public Actor {
 public:
  Nemesis(Cluster& cluster, Operator& admin, bool leases);

  Instant next_turn() const override;
  void take_turn() override;

  // Ends every fault, and starts every node.
  void stop();

  // Throws Violation if a node has stopped for a reason that no fault accounts for.
  void check_stops();

 private:
  using Fault = void (Nemesis::*)();

  void change_weather();
  void partition();
  void isolate_leader();
  void cut_one_way();
  void replay_old_packets();
  void crash();
  void crash_all();
  void crash_new_leaders();
  void set_ambush();
  void restart_gracefully();
  void pause();
  void skew_clock();
  void slow_disk();
  void hang_disk();
  void fill_disk();
  void fail_flush();
  void damage_log();
  void damage_pages();
  void wipe();
  void change_membership();
  void keep_moving_replicas(Duration mean_pause);
  void move_replica();
  void move_node();
  void transfer_leadership();
  void verify();

  SimNode* ambushed() const;
  SimNode& any_node();
  ShardId any_shard();
  SimFile& file_of(SimNode& node, dataplane::FileKind kind) const;
  Duration any_span();
  void later(Duration delay, std::function<void()> action);
  void heal_later();
  void strike(SimNode& node, Duration downtime);
  void stalk_leader(Term after, unsigned strikes);
  void tell(const SimNode& node, const std::string& what) const;

  Cluster& cluster_;
  Operator& admin_;
  Random random_;
  bool leases_;
  size_t founders_;
  std::vector<Fault> faults_;
  ShardId shard_;  // that the present fault is aimed at
  std::map<ShardId, std::vector<Index>> asked_for_;
  Duration mean_pause_;
  Instant next_fault_;
  std::multimap<Instant, std::function<void()>> agenda_;

  // Crashes a node just as it votes, truncates or installs a snapshot.
  std::map<NodeId, uint64_t> ambush_;

  // The one node whose storage may be damaged or wiped. With it, three voters always remain.
  NodeId victim_;
};

}  // namespace ikada::sim
