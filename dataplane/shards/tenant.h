#pragma once

#include <optional>

#include "dataplane/replica/replica.h"
#include "dataplane/shards/agenda.h"

namespace ikada::dataplane {

// What a worker lends to each of its replicas.
struct Commons {
  Courier& courier;
  Agenda& agenda;
  Profile& profile;
  const Clock& clock;
  Random& random;
};

// A replica's place in its worker, and what outlives reopening it. If its files are damaged beyond
// opening, it stays as a record of that, unless the cluster has no other shard to serve.
class Tenant {
 public:
  // Blocks while the replica recovers.
  Tenant(ReplicaOptions options, ReplicaFiles files, Commons commons);

  ShardId shard() const { return options_.id.shard; }

  // Null if it has failed.
  Replica* replica() { return replica_ ? &*replica_ : nullptr; }
  const Replica* replica() const { return replica_ ? &*replica_ : nullptr; }
  protocol::ReplicaStatus status() const;
  Pulse pulse(Instant now) const { return replica_ ? replica_->pulse(now) : Pulse{status()}; }
  void report(ShardReport& report, Instant now) const;
  const protocol::Counters& counters() const { return counters_; }
  Meter& meter() { return meter_; }

  // False if the worker can answer better than the replica could.
  bool takes(const protocol::Message& message) const;

  // Runs `work(Replica&)` unless it has failed. Damage to the log reopens it, which blocks.
  void run(auto work) {
    try {
      if (replica_) work(*replica_);
    } catch (const Damage&) {
      // Recovery is the one place that knows how to cut a damaged log and ask for the rest.
      close();
      open();
    }
  }

  // Blocks until the disk is idle and the log is marked.
  void close();

 private:
  void open();

  ReplicaOptions options_;
  Commons commons_;
  Disk& disk_;
  WatchedFile log_;
  WatchedFile pages_;
  protocol::Counters counters_;
  Meter meter_;
  std::optional<Replica> replica_;
  std::string failure_;
};

}  // namespace ikada::dataplane
