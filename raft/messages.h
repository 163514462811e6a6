#pragma once

// Raft's messages. Each fits one datagram, and any may be lost, repeated or delayed for ever.
//
// A leader numbers its `round`s, and every reply echoes the latest that the follower has seen. So
// the leader can tell that a reply was written after a given moment, whatever the network did.

#include <variant>

#include "base/codec.h"
#include "base/ids.h"
#include "base/membership.h"

namespace ikada::raft {

enum class Campaign : uint8_t {
  kPreVote,  // asks about `term` without entering it (dissertation section 9.6)
  kElection,
  kTransfer,  // the leader asked for it, so voters need not stay loyal
  kLast = kTransfer,
};

struct VoteRequest {
  Term term;
  Campaign campaign = Campaign::kElection;
  LogPosition last;

  static auto fields(auto& self) { return std::tie(self.term, self.campaign, self.last); }
};

struct VoteReply {
  Term term;  // of the request if granted, and otherwise the voter's own
  Campaign campaign = Campaign::kElection;
  bool granted = false;

  static auto fields(auto& self) { return std::tie(self.term, self.campaign, self.granted); }
};

// AppendEntries. Without entries it is a heartbeat.
struct Append {
  Term term;
  uint64_t round = 0;
  LogPosition previous;
  Index commit;
  Tail entries;

  static auto fields(auto& self) {
    return std::tie(self.term, self.round, self.previous, self.commit, self.entries);
  }
};

// Cumulative: the follower's log matches the leader's through `received`.
struct AppendAck {
  Term term;
  uint64_t round = 0;
  Index received;
  Index durable;          // the only part that counts towards a commit
  Index missing_through;  // if past `received`, later entries have come and these have not
  bool disk_full = false;

  // Only from a replica that is restoring. A leader that has lost its commit index in a crash may
  // need that replica to commit anything, and the replica needs a snapshot that is this new.
  Index commit;

  static auto fields(auto& self) {
    return std::tie(self.term, self.round, self.received, self.durable, self.missing_through,
                    self.disk_full, self.commit);
  }
};

struct AppendReject {
  Term term;
  uint64_t round = 0;
  Index rejected;    // the previous index that did not match
  LogPosition hint;  // the follower's last entry that still could

  static auto fields(auto& self) {
    return std::tie(self.term, self.round, self.rejected, self.hint);
  }
};

// Has the follower restart its log at a committed position. Its owner fetches the state up to that
// position separately, while the entries that follow are already flowing.
struct InstallSnapshot {
  Term term;
  uint64_t round = 0;
  LogPosition position;
  Membership membership;

  static auto fields(auto& self) {
    return std::tie(self.term, self.round, self.position, self.membership);
  }
};

struct TimeoutNow {
  Term term;

  static auto fields(auto& self) { return std::tie(self.term); }
};

struct ReadIndexRequest {
  Term term;
  uint64_t ticket = 0;

  static auto fields(auto& self) { return std::tie(self.term, self.ticket); }
};

struct ReadIndexReply {
  Term term;
  uint64_t ticket = 0;
  Index index;

  static auto fields(auto& self) { return std::tie(self.term, self.ticket, self.index); }
};

using Message = std::variant<VoteRequest, VoteReply, Append, AppendAck, AppendReject,
                             InstallSnapshot, TimeoutNow, ReadIndexRequest, ReadIndexReply>;

// Whether it comes from a voter or a follower, rather than from a candidate or a leader.
inline bool is_reply(const Message& message) {
  return std::holds_alternative<VoteReply>(message) || std::holds_alternative<AppendAck>(message) ||
         std::holds_alternative<AppendReject>(message) ||
         std::holds_alternative<ReadIndexRequest>(message);
}

// Whether a decoded message is one that a replica could have sent. Raft takes only such messages.
[[nodiscard]] bool well_formed(const Message& message);

}  // namespace ikada::raft
