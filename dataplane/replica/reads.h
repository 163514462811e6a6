#pragma once

#include "base/ring_queue.h"
#include "dataplane/replica/parts.h"
#include "storage/queries.h"

namespace ikada::dataplane {

// Holds clients' reads until they can be answered: until Raft has granted a read index and that is
// applied, until the transactions that may have written their keys have finished, and until their
// pages are in memory.
class Reads {
 public:
  explicit Reads(Parts& parts) : parts_(parts), queries_(parts.store.tree().reader()) {}

  // Returns false if the read is malformed.
  bool handle(Address from, const protocol::Read& read, Instant now);

  // Returns whether there is more that could be answered at once. Throws Damage.
  bool serve(Instant now);

 private:
  struct Waiting {
    Address client;
    std::string read;
    Instant arrived;
    uint64_t ticket = 0;
    std::optional<Index> index;
    std::optional<uint64_t> blocked_at;   // the store's events() when a page was missing
    Instant patient_until = kNever;       // counted from the first time that one was
    size_t reply_bytes = 0;               // of a reply that the transport had no room for
    std::optional<uint64_t> newest_hold;  // when it became ready; later locks do not concern it
    bool opened_clear = false;            // it opened its snapshot with no lock on its range
    bool done = false;
  };

  bool serve(RingQueue<Waiting>& queue, Instant now);
  bool is_ready(Waiting& waiting) const;
  bool awaits_locks(Waiting& waiting) const;
  bool scans_locked_range(const protocol::Read& read) const;
  bool in_doubt(const Waiting& waiting, const protocol::Read& read) const;
  std::optional<storage::View> view_for(Waiting& waiting, const protocol::Read& read, Instant now);
  void try_to_answer(Waiting& waiting, Instant now);
  void send_leading_answers(Address client, protocol::ReadReply& reply);

  Parts& parts_;
  storage::Queries queries_;

  // Apart, so that stale and snapshot reads do not wait behind those that need a majority.
  RingQueue<Waiting> linearizable_{parts_.options.max_waiting_reads};
  RingQueue<Waiting> stale_{parts_.options.max_waiting_reads};
};

}  // namespace ikada::dataplane
