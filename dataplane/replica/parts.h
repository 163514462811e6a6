#pragma once

#include "dataplane/replica/meter.h"
#include "dataplane/replica/raft_host.h"
#include "raft/raft.h"
#include "storage/state_machine.h"

namespace ikada::dataplane {

// The log, the store and Raft of one replica, opened and wired together. The Replica owns them, and
// each of its neighbours works on them.
struct Parts {
  // Blocks while it recovers.
  Parts(const ReplicaOptions& replica_options, ReplicaFiles files, Courier& courier,
        const Clock& clock, Random& source, protocol::Counters& totals, Meter& metrics)
      : options(replica_options),
        random(source),
        counters(totals),
        meter(metrics),
        log(files.log, options.id, options.log),
        store(files.pages, options.id, options.store, random),
        machine(store, options.machine),
        peers(courier, options, log),
        host(log, peers, counters),
        raft({options.id.node, options.timing, options.window_bytes,
              protocol::entry_payload_limit(courier.transport().max_unsplit_bytes()),
              log.incarnation()},
             {log.vote(), log.marked_commit()}, host, random, clock.now()) {}

  // Whether the store must be replaced by a peer's snapshot before the log can be applied to it.
  bool restoring() const {
    return !store.damage().empty() || store.rebuilding() ||
           store.checkpoint().index < log.recovery_start();
  }
  bool damaged() const { return !store.damage().empty() || log.owed(); }
  bool disk_full() const { return log.disk_full() || store.disk_full(); }

  bool blank() const { return raft.membership().members.empty() && !damaged() && !restoring(); }

  // What is damaged, for people.
  std::string damage() const {
    return log.owed() ? log.name() + " has lost entries to damage" : store.damage();
  }

  protocol::Moved moved() const {
    return peers.atlas().moved(options.id.shard, raft.term(), options.id.node, raft.leader(),
                               log.outline().membership().index, peers.members());
  }

  const ReplicaOptions& options;
  Random& random;
  protocol::Counters& counters;
  Meter& meter;
  wal::Log log;
  storage::Store store;
  storage::StateMachine machine;
  Peers peers;
  RaftHost host;
  raft::Raft raft;
};

}  // namespace ikada::dataplane
