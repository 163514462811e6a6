#pragma once

// The moves by which one transaction, or one read, spans several shards. Each travels as the
// operation Across, and is answered by the result Answered. docs/protocol.md has the exchanges.

#include "base/shard_ids.h"
#include "protocol/commands.h"

namespace ikada::protocol {

// One attempt at a transaction. Its fate is decided in its home shard, under this session there.
struct TxnId {
  ShardId home;
  SessionId session;
  uint64_t number = 0;  // counts up within the session

  auto operator<=>(const TxnId&) const = default;
  static auto fields(auto& self) { return std::tie(self.home, self.session, self.number); }
};

enum class Ruling : uint8_t { kAbort, kThen, kOtherwise, kLast = kOtherwise };

// How many settling intervals, beyond the first, a lock may last before the cluster ends it.
constexpr uint8_t kMaxPatience = 60;

// What each branch would come to, as an OperationResult.
struct Prepared {
  bool guards_held = true;
  Bytes then;
  Bytes otherwise;

  static auto fields(auto& self) { return std::tie(self.guards_held, self.then, self.otherwise); }
};

// Locks all that a shard's part of a transaction reads or may write. Answered by Prepared or
// Locked.
struct Prepare {
  TxnId txn;
  uint8_t patience = 0;
  Transact part;

  static auto fields(auto& self) { return std::tie(self.txn, self.patience, self.part); }
};

// Runs the home's part, and records the ruling. Answered by Ruled or Locked.
struct Decide {
  TxnId txn;
  ShardSet prepared;
  uint64_t fingerprint = 0;  // of the whole transaction, if it has an id
  Prepared others;           // their steps' results go in front of the home's
  Transact part;

  static auto fields(auto& self) {
    return std::tie(self.txn, self.prepared, self.fingerprint, self.others, self.part);
  }
};

// Asks the home for its ruling, and makes that "abort" if there is none yet. Answered by Ruled.
struct Inquire {
  TxnId txn;

  static auto fields(auto& self) { return std::tie(self.txn); }
};

// Takes the branch that was ruled, if any, and unlocks. Answered by Finished.
struct Finish {
  TxnId txn;
  Ruling ruling = Ruling::kAbort;

  static auto fields(auto& self) { return std::tie(self.txn, self.ruling); }
};

// Tells the home which shards no longer need the ruling.
struct Forget {
  TxnId txn;
  ShardSet finished;

  static auto fields(auto& self) { return std::tie(self.txn, self.finished); }
};

// Keeps new writes out of a range. Unlike a Prepare, it does not wait for those that hold locks
// there. Answered by Held or Locked.
struct Fence {
  uint64_t id = 0;
  uint8_t patience = 0;
  bool everything = false;  // every key of every keyspace
  Bytes begin;
  Bytes end;

  static auto fields(auto& self) {
    return std::tie(self.id, self.patience, self.everything, self.begin, self.end);
  }
};

// Ends a fence. Answered by Held.
struct Release {
  uint64_t id = 0;

  static auto fields(auto& self) { return std::tie(self.id); }
};

using Move = std::variant<Prepare, Decide, Inquire, Finish, Forget, Fence, Release>;

// Nothing was done. A later attempt may succeed.
struct Locked {
  static auto fields(auto&) { return std::tie(); }
};

struct Ruled {
  TxnId txn;
  Ruling ruling = Ruling::kAbort;
  Bytes result;  // the whole transaction's OperationResult; empty in answer to Inquire

  static auto fields(auto& self) { return std::tie(self.txn, self.ruling, self.result); }
};

struct Finished {
  TxnId txn;

  static auto fields(auto& self) { return std::tie(self.txn); }
};

// Names one unbroken hold of a fence. Zero if it was not held.
struct Held {
  uint64_t hold = 0;

  static auto fields(auto& self) { return std::tie(self.hold); }
};

using Answer = std::variant<Done, Locked, Prepared, Ruled, Finished, Held>;

// What a prepared step finds as the version of a key that its own transaction has written.
constexpr Version kUnassigned{UINT64_MAX};

// A repeat of any other move does no harm, so it may go without a session.
inline bool needs_session(const Move& move) {
  return std::holds_alternative<Prepare>(move) || std::holds_alternative<Decide>(move);
}

// The transaction that an operation carries, whole or in part, if any. It must be well formed.
std::optional<Transact> transaction_in(const Operation& operation);

// The result of a transaction with an id is filed as one value.
constexpr size_t kMaxFiledReplyBytes = kMaxValueBytes - kKiB;

// Tells one transaction from another under the same id.
uint64_t fingerprint_of(const Transact& txn);

[[nodiscard]] bool well_formed(const OperationResult& result);
[[nodiscard]] bool well_formed(const Prepared& prepared);

}  // namespace ikada::protocol
