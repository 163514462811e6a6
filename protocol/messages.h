#pragma once

// Every message that a Transport carries. docs/protocol.md describes the exchanges.

#include <algorithm>
#include <variant>

#include "base/codec.h"
#include "base/ids.h"
#include "base/membership.h"
#include "protocol/chunks.h"
#include "protocol/cluster_map.h"
#include "protocol/commands.h"
#include "protocol/status.h"

namespace ikada::protocol {

// Asks any replica who leads.
struct Locate {
  static auto fields(auto&) { return std::tie(); }
};

// Answers a Locate, and any request that only the leader can serve.
struct Moved {
  Term term;
  NodeId sender;  // none if it holds no replica of the shard, and passes on what it has heard
  NodeId leader;  // none while there is no leader
  Membership membership;
  uint16_t shards = 1;  // in the cluster

  static auto fields(auto& self) {
    return std::tie(self.term, self.sender, self.leader, self.membership, self.shards);
  }
};

// Asks the leader to put a Command into the log.
struct Submit {
  uint64_t attempt = 0;  // echoed, so that the client can tell which send was answered
  Tail command;

  static auto fields(auto& self) { return std::tie(self.attempt, self.command); }
};

struct SessionOpened {
  uint64_t nonce = 0;
  SessionId session;

  static auto fields(auto& self) { return std::tie(self.nonce, self.session); }
};

enum class Verdict : uint8_t {
  kApplied,     // now or by an earlier send
  kGap,         // an earlier sequence number is missing
  kBelowFloor,  // or its results have had to be forgotten
  kNoSession,
  kLocked,  // an operation met a lock; it and those after it are applied by a later send
  kLast = kLocked,
};

struct WriteReply {
  uint64_t attempt = 0;
  SessionId session;
  uint64_t sequence = 0;
  Verdict verdict = Verdict::kApplied;
  Tail results;  // when applied, an OperationResult for each operation

  static auto fields(auto& self) {
    return std::tie(self.attempt, self.session, self.sequence, self.verdict, self.results);
  }
};

enum class ReadMode : uint8_t { kFromLeader, kFromAnyReplica, kStale, kLast = kStale };

struct Get {
  Tail keys;  // each as Bytes

  static auto fields(auto& self) { return std::tie(self.keys); }
};

struct Scan {
  Bytes begin;
  Bytes end;  // excluded; empty for the end of the keyspace
  uint32_t limit = 0;
  bool reverse = false;
  Version no_delete_from;  // unless 0, a delete of any key at or after it puts the reply in doubt

  static auto fields(auto& self) {
    return std::tie(self.begin, self.end, self.limit, self.reverse, self.no_delete_from);
  }
};

struct Read {
  uint64_t id = 0;
  ReadMode mode = ReadMode::kFromLeader;
  Keyspace keyspace;
  uint64_t snapshot = 0;  // the client's name for the one to read from, or 0
  bool opens = false;     // takes that snapshot now, unless it is open
  std::variant<Get, Scan> query;

  static auto fields(auto& self) {
    return std::tie(self.id, self.mode, self.keyspace, self.snapshot, self.opens, self.query);
  }
};

struct CloseSnapshot {
  uint64_t snapshot = 0;

  static auto fields(auto& self) { return std::tie(self.snapshot); }
};

struct Row {
  Bytes key;
  Version version;
  Bytes value;

  static auto fields(auto& self) { return std::tie(self.key, self.version, self.value); }
};

enum class Extent : uint8_t {
  kComplete,
  kPartial,  // the client asks again for the rest
  kSnapshotGone,
  kContinued,  // the answers to a Get's next keys follow unasked
  kLast = kContinued,
};

// A Found for each of a Get's first keys, or a Scan's first Rows.
struct ReadReply {
  uint64_t id = 0;
  Extent extent = Extent::kComplete;
  Version version;  // the newest that the answers reflect
  Tail answers;
  bool in_doubt = false;  // they may lack a transaction that another shard has already committed

  static auto fields(auto& self) {
    return std::tie(self.id, self.extent, self.version, self.in_doubt, self.answers);
  }
};

struct StatusRequest {
  uint64_t id = 0;

  static auto fields(auto& self) { return std::tie(self.id); }
};

struct StatusReply {
  uint64_t id = 0;
  ReplicaStatus status;

  static auto fields(auto& self) { return std::tie(self.id, self.status); }
};

// Takes effect only on the membership that it was based on, so a repeat does nothing.
struct ChangeMembership {
  uint64_t id = 0;
  Index based_on;
  std::vector<Member> target;

  static auto fields(auto& self) { return std::tie(self.id, self.based_on, self.target); }
};

struct TransferLeadership {
  uint64_t id = 0;
  Term term;
  NodeId target;

  static auto fields(auto& self) { return std::tie(self.id, self.term, self.target); }
};

// Says that a change has begun, or why not. Status shows when it has finished.
struct AdminReply {
  uint64_t id = 0;
  std::string refusal;

  static auto fields(auto& self) { return std::tie(self.id, self.refusal); }
};

// From one replica to another. The dataplane defines the body.
struct PeerMessage {
  NodeId from;
  NodeId to;

  // One replica must not pass for another that its node had. In a Raft reply this is the sender's,
  // and otherwise that of `to`, if known.
  Incarnation incarnation;
  Tail body;

  static auto fields(auto& self) {
    return std::tie(self.from, self.to, self.incarnation, self.body);
  }
};

using Message = std::variant<Locate, Moved, Submit, SessionOpened, WriteReply, Read, ReadReply,
                             StatusRequest, StatusReply, ChangeMembership, TransferLeadership,
                             AdminReply, PeerMessage, CloseSnapshot, BackupRequest, CloseBackup,
                             Chunk, MapRequest, MapReply, AddReplica, ReplicaAdded, GossipMessage>;

struct Envelope {
  ShardId shard;
  Message message;

  static auto fields(auto& self) { return std::tie(self.shard, self.message); }
};

// What a message between replicas needs beside one entry's payload.
constexpr size_t kAppendOverheadBytes = 72;

// The most that an entry may hold if it is to reach the followers in one datagram.
constexpr size_t entry_payload_limit(size_t max_unsplit_message_bytes) {
  return std::min(kMaxEntryPayloadBytes, max_unsplit_message_bytes - kAppendOverheadBytes);
}

// Whether a decoded Read keeps to every limit.
[[nodiscard]] bool well_formed(const Read& read);

}  // namespace ikada::protocol
