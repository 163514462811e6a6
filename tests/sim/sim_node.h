#pragma once

#include <deque>

#include "dataplane/worker.h"
#include "tests/sim/sim_folders.h"
#include "tests/sim/sim_link.h"

namespace ikada::sim {

// One machine, running production Workers. They take their turns together.
class SimNode {
 public:
  SimNode(const Timeline& timeline, SimNetwork& network, dataplane::WorkerOptions options,
          uint64_t seed);

  NodeId id() const { return options_.node(); }
  std::string name(ShardId shard) const;
  bool was_wiped() const { return was_wiped_; }
  bool running() const { return !threads_.empty(); }

  // Whether it is running, with a working replica of the shard. The next two need that.
  bool holds(ShardId shard) const { return running() && worker(shard).replica(shard) != nullptr; }
  const dataplane::Replica& replica(ShardId shard = {}) const {
    return *worker(shard).replica(shard);
  }
  const dataplane::Parts& parts(ShardId shard = {}) const { return replica(shard).parts(); }
  bool leads(ShardId shard = {}) const {
    return holds(shard) && parts(shard).raft.leading() != nullptr;
  }

  // The worker that owns the shard, and where it listens. The node must be running.
  dataplane::Worker& worker(ShardId shard = {}) { return threads_[thread_of(shard)].worker; }
  const dataplane::Worker& worker(ShardId shard = {}) const {
    return threads_[thread_of(shard)].worker;
  }
  Address address_for(ShardId shard) const {
    return protocol::worker_address(address, thread_of(shard));
  }

  // The shards that its last turn may have changed.
  ShardSet visited() const;
  ShardSet held() const;

  // Changes whenever the replica is opened afresh.
  uint64_t life(ShardId shard) const { return starts_ << 32 | parts(shard).counters.repairs; }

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

  Address address;  // these three take effect at the next start
  size_t mtu = kDefaultMtu;
  uint16_t workers = 1;
  DriftingClock clock;
  SimDisk disk;
  SimFolders folders{disk};
  SimFile& log = folders.file({dataplane::FileKind::kLog});  // these two are shard 0's
  SimFile& pages = folders.file({dataplane::FileKind::kPages});

 private:
  struct Thread {
    Thread(SimNode& node, const dataplane::WorkerOptions& options);

    SimPort port;
    dataplane::Worker worker;
  };

  size_t thread_of(ShardId shard) const { return protocol::worker_of(shard, threads_.size()); }
  void survive(auto work);
  void end_process();
  void tell(const std::string& what) const;

  const Timeline& timeline_;
  SimNetwork& network_;
  dataplane::WorkerOptions options_;
  Random random_;
  std::deque<Thread> threads_;
  Instant paused_until_;
  Instant busy_until_;
  Instant deadline_ = kNever;  // by its own clock
  uint64_t starts_ = 0;
  bool was_wiped_ = false;
  std::string stop_reason_;
  protocol::Counters past_;
};

}  // namespace ikada::sim
