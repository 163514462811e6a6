#pragma once

// What a stopped replica holds, whether it is sound, and which of several is the best to go on
// from.

#include <map>

#include "protocol/messages.h"
#include "rescue/stopped_replica.h"

namespace ikada::rescue {

struct Examination {
  struct Usage {
    uint64_t keys = 0;
    uint64_t bytes = 0;  // of keys and values
  };

  std::vector<std::string> damage;
  std::map<Keyspace, Usage> keyspaces;  // as of the checkpoint

  // The last entry that it knows to be committed.
  Index committed;

  // Its log, if that can be opened, and how far that log is itself known to be committed.
  std::optional<LogOutline> log;
  Index log_committed;

  // The last entry whose effect it can give, with a term of zero if only the checkpoint tells. None
  // if its pages are damaged, or if it has never held data.
  std::optional<LogPosition> reach;

  // Its incarnation, if it is undamaged and has all that it ever acknowledged.
  std::optional<Incarnation> whole_as;
};

// Reads every row of the checkpoint, and shows each to `visit`.
Examination examine(StoppedReplica& replica,
                    const std::function<void(const protocol::Row&)>& visit = {});

// Cuts from each one's reach the entries in whose place another knows others to be committed. A
// deposed leader may have a long tail of those.
void drop_replaced_entries(std::vector<Examination>& survivors);

// The position of the one that has the most of what may have been acknowledged, if any is of use.
std::optional<size_t> most_advanced(const std::vector<Examination>& survivors);

}  // namespace ikada::rescue
