#pragma once

#include "dataplane/worker.h"
#include "tests/sim/sim_disk.h"
#include "tests/sim/sim_link.h"

namespace ikada::sim {

// One machine, running the production Worker.
class SimNode {
 public:
  SimNode(const Timeline& timeline, SimNetwork& network, dataplane::ReplicaOptions options,
          Address at, uint64_t seed);

  NodeId id() const { return options_.id.node; }
  bool running() const { return worker_.has_value(); }
  const dataplane::Replica& replica() const { return worker_->replica(); }
  const dataplane::Parts& parts() const { return replica().parts(); }
  dataplane::Worker& worker() { return *worker_; }
  bool leads() const { return running() && parts().raft.leading() != nullptr; }

  // Changes whenever the replica is opened afresh.
  uint64_t life() const { return starts_ + counters().repairs; }

  bool just_started() const { return busy_until_ == Instant{}; }

  // Why it last stopped by itself, if it has since it was last started.
  const std::string& stop_reason() const { return stop_reason_; }

  // Totals over all its lives.
  protocol::Counters counters() const;

  void start();
  void kill();
  void cut_power();
  void shut_down();
  void retire();

  // Replaces its files with new ones, as copying the folder from `init` over them would.
  void wipe();

  void pause_until(Instant time) { paused_until_ = time; }

  Instant next_turn() const;
  void take_turn();

  Address address;  // these two take effect at the next start
  size_t mtu = kDefaultMtu;
  DriftingClock clock;
  SimDisk disk;
  SimFile log{disk, "log"};
  SimFile pages{disk, "pages"};

 private:
  dataplane::ReplicaFiles files() { return {{disk, log}, {disk, pages}}; }
  void survive(auto work);
  void end_process();
  void tell(const std::string& what) const;

  const Timeline& timeline_;
  SimNetwork& network_;
  dataplane::ReplicaOptions options_;
  Random random_;
  std::optional<SimPort> port_;
  std::optional<dataplane::Worker> worker_;
  Instant paused_until_;
  Instant busy_until_;
  Instant deadline_ = kNever;  // by its own clock
  uint64_t starts_ = 0;
  std::string stop_reason_;
  protocol::Counters past_;
};

}  // namespace ikada::sim
