#pragma once

#include <optional>

#include "dataplane/replica/replica.h"
#include "protocol/link/sealed_port.h"

namespace ikada::dataplane {

// One thread's share of a node: a port, a disk queue, and the replica that they serve. It takes no
// lock and waits for nothing. The disk must be idle before a Worker is destroyed.
class Worker final : private protocol::Transport::Receiver {
 public:
  // Seals `wire` with `link`. Blocks while the replica recovers.
  Worker(ReplicaOptions options, ReplicaFiles files, Port& wire, link::LinkOptions link,
         const Clock& clock, uint64_t seed);

  // One turn of the loop. Returns whether another should follow at once. Throws Fatal.
  bool poll();

  // When the next turn is due if no packet or completion comes first.
  Instant deadline() const { return std::min(transport_.deadline(), replica_->deadline()); }

  // When the last turn ended.
  Instant last_turn() const { return profile_.latest(); }

  // These two are for between turns. The peers' answers show in later reports.
  void report(Report& report) const;
  void ask_for_pulses();

  Replica& replica() { return *replica_; }
  const Replica& replica() const { return *replica_; }

 private:
  bool receive(Address from, Authority sender, Bytes message, Instant now) override;
  link::LinkOptions knowing_members(link::LinkOptions link) const;
  bool turn();

  // Hands over what is queued for the port and the disk. Returns whether any I/O has completed.
  bool flush();
  void open_replica();

  ReplicaOptions options_;
  ReplicaFiles files_;
  Disk& disk_;
  const Clock& clock_;
  Random random_;
  protocol::Counters counters_;
  Profile profile_;
  Meter meter_{profile_};
  bool was_busy_ = false;
  link::SealedPort port_;
  protocol::Transport transport_;
  std::optional<Replica> replica_;
};

}  // namespace ikada::dataplane
