#pragma once

#include <absl/container/flat_hash_map.h>

#include <list>
#include <string>

#include "base/limits.h"
#include "protocol/commands.h"
#include "protocol/messages.h"

namespace ikada::storage {

// Part of the replicated state, so the same on every replica.
struct SessionLimits {
  size_t count = kMaxSessions;
  size_t reply_bytes = kMaxReplyBytes + 4 * kMiB;
};

// The clients' sessions, which make each write take effect once and in order (dissertation section
// 6.3). Past a limit, the sessions that have been idle longest lose their replies, or are evicted.
class Sessions {
 public:
  // How to treat a write: a verdict and results to send back, or nothing if it is to be applied.
  struct Ruling {
    protocol::Verdict verdict;
    Bytes results;
  };

  explicit Sessions(SessionLimits limits) : limits_(limits) {}

  // `at` is the index of the command.
  SessionId open(Index at, const protocol::OpenSession& command);
  std::optional<Ruling> admit(const protocol::Write& write);

  // Keeps the results of the write that was admitted last, until its client has seen them.
  void record(Bytes results);

  // For that write if it meets a lock: keeps the results of the operations before the lock, and
  // gives them back when the write is admitted again.
  void suspend(Bytes results);
  std::string take_suspended();

  // The session's transactions across shards, up to this number, can no longer be committed.
  void abort_through(SessionId id, uint64_t number);
  uint64_t aborted_through(SessionId id) const { return by_id_.at(id.value)->aborted_through; }

  void save(std::string& out) const;
  [[nodiscard]] bool load(Bytes saved);

  // At least what save() would write.
  size_t saved_bytes() const { return by_id_.size() * kSavedHeaderBytes + reply_bytes_; }

 private:
  static constexpr size_t kSavedHeaderBytes = 4 * sizeof(uint64_t) + 10;

  struct Session {
    SessionId id;
    uint64_t floor = 0;
    uint64_t next = 0;
    std::string buffer;  // from `start` on, the results of floor to next, each as Bytes
    size_t start = 0;
    bool stripped = false;
    uint64_t aborted_through = 0;
    std::string suspended;  // the first results of the write `next`

    Bytes replies() const { return Bytes(buffer).substr(start); }
    size_t bytes() const { return replies().size() + suspended.size(); }
  };

  std::list<Session>& list_of(const Session& session) {
    return session.stripped ? stripped_ : by_age_;
  }
  void add(Session session);
  void close(SessionId id);
  void raise_floor(Session& session, uint64_t floor);
  void keep_to_limit();

  SessionLimits limits_;
  // One order, from the longest idle on, in two parts. Those of the first have lost their replies.
  std::list<Session> stripped_;
  std::list<Session> by_age_;
  absl::flat_hash_map<uint64_t, std::list<Session>::iterator> by_id_;
  size_t reply_bytes_ = 0;
};

}  // namespace ikada::storage
