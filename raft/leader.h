#pragma once

#include <array>
#include <span>
#include <vector>

#include "base/error.h"
#include "raft/gate.h"
#include "raft/progress.h"
#include "raft/quorum.h"

namespace ikada::raft {

// Leads one term. leader.cc holds replication and reads; leader_admin.cc holds changes of
// membership and of leader.
class Leader {
 public:
  explicit Leader(State& state);

  // Appends a command, as several entries if need be, and returns the index of the last. Returns
  // nothing if the log has no room, or while leadership is being handed over.
  [[nodiscard]] std::optional<Index> propose(Bytes command);

  [[nodiscard]] Expected<> change_membership(Index based_on, const std::vector<Member>& target);
  [[nodiscard]] Expected<> transfer_to(NodeId target);

  void handle(NodeId from, const AppendAck& ack);
  void handle(NodeId from, const AppendReject& reject);
  void handle(NodeId from, const ReadIndexRequest& request);

  // Commits, grants reads, and sends whatever is due.
  void flush();
  Instant deadline() const { return std::min(next_heartbeat_, next_nudge_); }

  // Later entries are still gathering, and need not be written yet.
  Index released() const { return gate_.released(); }

  // Set once it has lost its majority, or has failed to hand over a leadership it may not keep.
  bool resigned() const { return resigned_; }

  bool holds_lease() const;
  bool majority_has_disk_space() const;
  std::span<const Progress> followers() const { return followers_; }

 private:
  struct Transfer {
    NodeId target;
    Instant deadline;
    uint64_t told_in_round = 0;
  };

  struct ForwardedRead {
    NodeId from;
    uint64_t ticket;
    uint64_t round;
  };

  // The quorum's value, where this replica has `own` and a follower has `of(progress)`.
  template <class Value>
  Value agreed(const Membership& membership, Value own, auto of) const;

  const Progress* find(NodeId id) const;
  Progress* find(NodeId id) { return const_cast<Progress*>(std::as_const(*this).find(id)); }
  bool has_committed_own_term() const { return state_.commit >= first_index_; }

  Index append(EntryKind kind, Bytes payload);
  void advance_commit();
  bool nudge_due();
  void begin_round();
  void grant_reads();

  void append_membership(Membership membership);
  void track_members();
  Expected<> check_readiness(const Membership& next) const;
  void settle_membership();
  const Progress* best_successor() const;
  void hand_over();

  State& state_;
  std::vector<Progress> followers_;
  Index first_index_;
  Gate gate_;
  Instant next_heartbeat_;
  Instant next_nudge_ = kNever;
  Duration nudge_patience_{};
  Index awaited_after_;  // the commit index when that patience began
  bool resigned_ = false;

  uint64_t confirmed_round_ = 0;
  std::array<Instant, 16> round_begun_at_{};
  Instant lease_end_;
  std::vector<ForwardedRead> forwarded_reads_;

  std::optional<Transfer> transfer_;
  bool lease_forfeited_ = false;
};

template <class Value>
Value Leader::agreed(const Membership& membership, Value own, auto of) const {
  return quorum_value(membership, [&](NodeId id) -> Value {
    if (id == state_.options.self) return own;
    const Progress* follower = find(id);
    return follower != nullptr ? std::invoke(of, *follower) : Value{};
  });
}

}  // namespace ikada::raft
