#pragma once

#include "base/ring_queue.h"
#include "client/pacer.h"
#include "client/request.h"

namespace ikada::client {

// A client's reads from one shard. They need no session and no order, so each is simply asked until
// it is answered.
class ReadLane {
 public:
  ReadLane(Router& router, const LaneOptions& options, uint64_t seed);

  // These take `done` only if they return true.
  [[nodiscard]] bool submit(Bytes key, Source source, Callback& done, Instant now);
  [[nodiscard]] bool submit(const protocol::Scan& scan, Source source, Callback& done, Instant now);

  // Empties the lane, which must never have sent.
  std::list<Unsent> recall();

  [[nodiscard]] bool handle(Address from, const protocol::ReadReply& reply, Instant now);

  // Ends what is out of time, and notices silence.
  void tick(Instant now);
  void send(Instant now);
  Instant deadline() const;

 private:
  struct ReadRequest : Request {
    Source source;
    bool is_scan = false;
    bool in_flight = false;
    size_t answered = 0;  // how many of a Get's keys; `body` holds the rest
    size_t silences = 0;
  };

  // A reply names the request and how far it had got, so a repeated reply cannot be misread.
  static constexpr uint64_t kIdsPerRequest = kMaxOperationsPerRequest;

  ReadRequest* open(Source source, bool is_scan, Instant now);
  std::optional<Address> pinned_replica(const ReadRequest& request) const;
  std::optional<Address> route(const ReadRequest& request) const;
  void transmit(size_t position, Address to, Instant now);
  void land(size_t position);
  Snapshot::Pin* pin_of(Source source) const;
  bool fits_snapshot(const ReadRequest& request, Address from,
                     const protocol::ReadReply& reply) const;
  static bool answer_get(ReadRequest& request, Bytes answers);
  static bool answer_scan(ReadRequest& request, const protocol::ReadReply& reply);
  std::string_view why_unanswered(const ReadRequest& request) const;
  void retire();

  Router& router_;
  LaneOptions options_;
  size_t max_body_bytes_;
  Pacer pacer_;
  Term term_;

  RingQueue<ReadRequest> requests_{options_.max_requests};
  uint64_t first_id_;
  size_t cursor_ = 0;  // the requests before this position are in flight or done
  size_t in_flight_ = 0;
  bool searching_ = false;
  Instant next_check_ = kNever;
};

}  // namespace ikada::client
