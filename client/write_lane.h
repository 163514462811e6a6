#pragma once

#include <array>
#include <deque>

#include "base/random.h"
#include "base/ring_queue.h"
#include "client/pacer.h"
#include "client/request.h"
#include "protocol/commands.h"

namespace ikada::client {

// A client's writes to one shard, in order. It keeps a session with the cluster, and resends each
// request under one sequence number until it is answered or out of time.
class WriteLane {
 public:
  // Without a session, a request may be applied twice, or overtaken.
  enum class Order : uint8_t { kBySession, kNone };

  WriteLane(Router& router, const LaneOptions& options, uint64_t seed,
            Order order = Order::kBySession);

  // Takes `done` only if it returns true.
  [[nodiscard]] bool submit(const protocol::Operation& operation, Callback& done, Instant now);

  // Empties the lane, which must never have sent.
  std::list<Unsent> recall();

  // Calls `done` once all that has been submitted so far has ended, however it has.
  void after_all(Callback done);

  // The session, or none. Then the next send() asks for one.
  SessionId seek_session(Instant now);
  uint64_t next_txn_number() { return ++txn_number_; }

  void handle(const protocol::SessionOpened& opened, Instant now);
  [[nodiscard]] bool handle(const protocol::WriteReply& reply, Instant now);

  // Ends what is out of time, and notices silence.
  void tick(Instant now);
  void send(Instant now);
  Instant deadline() const;

 private:
  struct WriteRequest : Request {
    uint64_t attempt = 0;
    bool alone = false;
  };

  uint64_t sequence_at(size_t position) const { return floor_ + position; }
  bool awaits_answer() const { return bytes_in_flight_ > 0 || opening_; }

  Instant silence_at() const;

  bool is_still_filling(size_t position) const;
  void open_session(Address leader, Instant now);
  void transmit(size_t position, Address leader, Instant now);
  void rewind();
  void pause(Instant now);
  void replace_idle_session(Instant now);
  void chase_lost_replies(size_t answered, Instant now);
  void complete(WriteRequest& request, Bytes results);
  void confirm_replies();
  void lose_session();
  void mark_done(size_t position);
  void retire();

  Router& router_;
  LaneOptions options_;
  Order order_;
  size_t max_body_bytes_;
  Random random_;
  Pacer pacer_;

  SessionId session_;
  SessionId previous_session_;
  uint64_t nonce_;
  bool opening_ = false;
  bool session_sought_ = false;
  bool holds_large_reply_ = false;
  uint64_t txn_number_ = 0;
  Instant last_answer_;
  Instant quiet_since_;
  Instant extended_to_;
  Term term_;
  std::optional<Instant> paused_until_;  // for a lock to go
  Duration pause_{};

  RingQueue<WriteRequest> requests_{options_.max_requests};
  uint64_t floor_ = 1;  // the sequence number of the first request
  size_t cursor_ = 0;   // the requests before this position are in flight or done
  size_t bytes_queued_ = 0;
  size_t bytes_in_flight_ = 0;

  // The sequence numbers of the latest requests that left before they were full.
  std::array<uint64_t, 4> last_unfilled_{};

  std::deque<std::pair<uint64_t, Callback>> awaiting_floor_;
  ResultView result_;
  uint64_t next_attempt_ = 1;
  uint64_t first_attempt_since_rewind_ = 0;
};

}  // namespace ikada::client
