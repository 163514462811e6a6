#pragma once

#include "base/entry.h"
#include "base/log_outline.h"
#include "raft/messages.h"

namespace ikada::raft {

// Where Raft's outputs go. No call blocks or calls back: what is handed over becomes durable later,
// and Raft looks at durable_index() and vote_is_durable() before it promises anything.
class Host {
 public:
  virtual void send(NodeId to, const Message& message) = 0;

  virtual void save_vote(Vote vote) = 0;
  virtual bool vote_is_durable() const = 0;

  virtual const LogOutline& log() const = 0;
  virtual Index durable_index() const = 0;

  // The last entry that may have been acknowledged before the log was damaged, until the log
  // durably holds as much again.
  virtual std::optional<LogPosition> owed() const = 0;

  // Whether append() can take entries that total `bytes` now.
  virtual bool has_room(size_t bytes) const = 0;

  // Puts `entry` at `index`, in place of whatever the log holds from there on.
  virtual void append(Index index, const Entry& entry) = 0;

  // Empties the log, so that it starts at `start`.
  virtual void restart_log(LogPosition start, const Membership& membership) = 0;

  // Entries to send to `follower`: from `first`, through `last` at most, and within one datagram.
  // Empty while they are being fetched from the disk.
  virtual EntryRun entries_for(NodeId follower, Index first, Index last) = 0;

 protected:
  ~Host() = default;
};

}  // namespace ikada::raft
