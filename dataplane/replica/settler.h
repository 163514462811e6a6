#pragma once

#include "base/ring_queue.h"
#include "dataplane/replica/parts.h"

namespace ikada::dataplane {

// Has a leader end what a client began across shards and has left for too long. It asks a prepared
// transaction's home for the ruling, finishes its own rulings on the other shards, and releases
// fences. Every move is safe to repeat, so a lost one is simply made again an interval later.
class Settler {
 public:
  explicit Settler(Parts& parts) : parts_(parts) {}

  void advance(Instant now);

  // Takes the answers to its moves. Returns false if they are malformed.
  bool handle(const protocol::WriteReply& reply);

 private:
  // How far the state machine had counted at the start of an interval.
  struct Mark {
    uint64_t hold = 0;
    uint64_t serial = 0;
  };

  Mark mark_before(size_t intervals) const;
  void settle_locks();
  void settle_rulings();
  void queue(ShardId to, const protocol::Move& move);
  void flush();
  void send(ShardId to, std::string& operations);

  Parts& parts_;
  RingQueue<Mark> marks_{protocol::kMaxPatience + 1};
  Instant next_interval_;
  std::map<ShardId, std::string> queued_;
};

}  // namespace ikada::dataplane
