#pragma once

#include "dataplane/shards/address_book.h"
#include "dataplane/shards/balancer.h"
#include "dataplane/shards/lookout.h"
#include "protocol/link/sealed_port.h"

namespace ikada::dataplane {

// One thread's share of a node: a port, a disk queue, and the replicas that they serve. It takes no
// lock, and waits only while it opens or deletes a replica. The disk must be idle before a Worker
// is destroyed.
class Worker final : private protocol::Transport::Receiver {
 public:
  // Seals `wire`, which is at options.address(), with `link`. Blocks while the replicas recover, or
  // are made at the node's first start. Throws Fatal.
  Worker(WorkerOptions options, Folders& folders, Port& wire, link::LinkOptions link,
         const Clock& clock, uint64_t seed);

  // One turn of the loop. Returns whether another should follow at once. Throws Fatal.
  bool poll();

  // When the next turn is due if no packet or completion comes first.
  Instant deadline() const;

  // When the last turn ended.
  Instant last_turn() const { return profile_.latest(); }

  // All that follows is for between turns. The peers' answers show in later reports.
  void report(Report& report) const;
  void ask_for_pulses();

  // Hands over every leadership in the turns that follow, and seeks none.
  void retire();
  bool retiring() const { return retiring_; }

  // Whether each shard that it led when it retired has another leader, or can have none.
  bool has_handed_over() const;

  // Blocks until the disk is idle and every log is marked.
  void close();

  // Null unless it holds a working replica of the shard. A turn may end that.
  const Replica* replica(ShardId shard) const;
  const Tenants& tenants() const { return tenants_; }
  const Atlas& atlas() const { return atlas_; }

  // The only shards whose replicas may have changed in the last turn, or gone.
  ShardSet visited() const { return visited_; }

 private:
  bool receive(Address from, Authority sender, Bytes message, Instant now) override;
  bool handle(Address from, Authority sender, ShardId shard, const protocol::Message& message,
              Instant now);
  bool stand_in(Address from, ShardId shard, const protocol::Message& message);
  link::LinkOptions knowing_nodes(link::LinkOptions link) const;

  void for_replicas(ShardSet shards, auto work);
  void mention_members(Instant now);
  void take_note_of(const Replica& replica, Instant now);

  // Hands over what is queued for the port and the disk. Returns whether any I/O has completed.
  bool flush();

  WorkerOptions options_;
  Disk& disk_;
  Random random_;
  Profile profile_;
  Atlas atlas_;
  link::SealedPort port_;
  protocol::Transport transport_;
  Courier courier_;
  Agenda agenda_;
  Gossip gossip_;
  Tenants tenants_;
  Lookout lookout_{options_, courier_, tenants_};
  Balancer balancer_{options_, atlas_, tenants_, agenda_};
  std::optional<AddressBook> address_book_;  // only a node's first worker has one
  ShardSet visited_;
  ShardSet led_;  // when it retired
  bool retiring_ = false;
  bool was_busy_ = false;
};

}  // namespace ikada::dataplane
