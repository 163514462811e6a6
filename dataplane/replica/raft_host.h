#pragma once

#include <map>

#include "dataplane/replica/peers.h"
#include "raft/host.h"
#include "wal/reader.h"

namespace ikada::dataplane {

// Carries Raft's outputs to the log and the network.
class RaftHost final : public raft::Host {
 public:
  RaftHost(wal::Log& log, Peers& peers, protocol::Counters& counters);

  // Makes has_room() false, so that the log cannot outgrow a state machine that has fallen behind.
  void set_log_overgrown(bool overgrown) { log_overgrown_ = overgrown; }

  void send(NodeId to, const raft::Message& message) override { peers_.send(to, message); }
  void save_vote(Vote vote) override { log_.save_vote(vote); }
  bool vote_is_durable() const override { return log_.vote_is_durable(); }
  const LogOutline& log() const override { return log_.outline(); }
  Index durable_index() const override { return log_.durable_index(); }
  std::optional<LogPosition> owed() const override { return log_.owed(); }
  bool has_room(size_t bytes) const override { return !log_overgrown_ && log_.has_room(bytes); }
  void append(Index index, const Entry& entry) override;
  void restart_log(LogPosition start, const Membership& membership) override;
  EntryRun entries_for(NodeId follower, Index first, Index last) override;

 private:
  wal::Log& log_;
  Peers& peers_;
  protocol::Counters& counters_;
  size_t max_append_bytes_;
  bool log_overgrown_ = false;
  std::map<NodeId, wal::Reader> readers_;
};

}  // namespace ikada::dataplane
