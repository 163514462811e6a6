#pragma once

#include <optional>

#include "base/random.h"
#include "base/timing.h"
#include "raft/host.h"

namespace ikada::raft {

struct Options {
  NodeId self;
  Timing timing;
  size_t window_bytes = 2 * kMiB;  // the most that is in flight to one follower
  size_t entry_payload_bytes = kMaxEntryPayloadBytes;
  Incarnation incarnation;
};

// What the replica found on its disk.
struct Recovered {
  Vote vote;
  Index commit;
};

// What the owner knows of its state machine and its disk.
struct Health {
  Index applied;
  bool restoring = false;  // its state machine must be refetched before the log can be applied
  bool unfit_to_lead = false;
  bool disk_full = false;
};

// Reads with a ticket up to `ticket` are linearizable once `index` has been applied.
struct ReadGrant {
  uint64_t ticket = 0;
  Index index;
};

// What outlives a change of role.
struct State {
  Options options;
  Host& host;
  Random& random;
  Instant now;

  Vote vote;
  Index commit;
  Health health;

  // While restoring, a replica takes entries but vouches for none past this one. Otherwise it would
  // refuse its vote to every replica that could lead, being unable to lead itself.
  std::optional<LogPosition> vouched;

  // In force until the log's first entry says the same.
  Membership founding;

  Instant election_deadline;
  Instant loyal_until;  // a leader is known to live, so other candidates get no vote

  uint64_t ticket = 0;  // the latest begun; a leader's tickets are its rounds
  uint64_t wanted_ticket = 0;
  ReadGrant grant;

  const LogOutline& log() const { return host.log(); }

  const Membership& membership() const {
    return log().membership().members.empty() ? founding : log().membership();
  }

  void restart_election_timer() {
    const Timing& timing = options.timing;
    election_deadline = now + random.between(timing.election_min, timing.election_max);
  }
};

}  // namespace ikada::raft
