#pragma once

#include "base/ring_queue.h"
#include "dataplane/replica/parts.h"

namespace ikada::dataplane {

// Admits clients' commands to the leader's log, and answers them once they are applied. A command
// that there is no room for is dropped like a lost packet, which is what slows its client down.
class Intake final : public storage::StateMachine::Listener {
 public:
  explicit Intake(Parts& parts) : parts_(parts) {}

  // Returns false if the command is malformed.
  bool handle(Address from, const protocol::Submit& submit);

  // Works out how much the next burst of packets may add to the log.
  void set_budget(bool checkpoint_overdue);

  // Takes up a large transaction again once the pages have grown for it. Returns whether it did.
  bool resume();

  // Has a leader log the passing of time.
  void tick(Instant now);

  void opened(Index index, const protocol::SessionOpened& opened) override;
  void answered(Index index, const protocol::WriteReply& reply) override;

 private:
  struct Waiting {
    Index index;
    Address client;
    uint64_t attempt = 0;
  };

  // It is kept since its client would send it again only after a silence that grows with its size.
  struct Deferred {
    Address client;
    uint64_t attempt = 0;
    std::string command;
    uint64_t pages = 0;
  };

  enum class Room : uint8_t { kEnough, kNotYet, kNone };

  Room room_for(uint64_t pages);

  // Counts a well-formed command that is dropped, and returns true.
  bool shed();
  uint64_t extra_pages_for(const protocol::Command& command) const;
  Bytes without_new_data(Bytes command);
  std::optional<Waiting> take(Index index);

  Parts& parts_;
  RingQueue<Waiting> waiting_{parts_.options.max_waiting_writes};
  Term term_;
  Instant next_tick_ = kNever;
  int64_t budget_bytes_ = 0;
  bool disk_full_ = false;
  uint64_t promised_pages_ = 0;  // to large transactions, of which the last is at this index
  Index promised_through_;
  std::optional<Deferred> deferred_;
  std::string rewritten_;
};

}  // namespace ikada::dataplane
