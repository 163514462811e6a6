#pragma once

#include "base/entry.h"
#include "storage/participant.h"
#include "storage/store.h"

namespace ikada::storage {

struct MachineOptions {
  // These three shape the replicated state, so they are the same on every replica.
  SessionLimits sessions;
  uint64_t ticks_per_id_period = 24 * 60 + 1;
  size_t pending_bytes = 20 * kMiB;  // of locks and rulings

  SnapshotLimits snapshots;
  int64_t keys_per_slice = 4096;  // how much of a large transaction one apply() may do
};

// The ledger in a checkpoint's state, and the state that has this ledger and no sessions.
Ledger ledger_in(Bytes state);
std::string state_of(const Ledger& ledger);

// Applies committed entries to the store. What it does depends on the entries alone, however they
// are batched and wherever it has to pause.
class StateMachine {
 public:
  // Hears what each command came to. `index` is that of the command's last entry.
  class Listener {
   public:
    virtual void opened(Index index, const protocol::SessionOpened& opened) = 0;
    virtual void answered(Index index, const protocol::WriteReply& reply) = 0;

   protected:
    ~Listener() = default;
  };

  StateMachine(Store& store, const MachineOptions& options);

  // Starts over from the store's last checkpoint.
  void restart();

  // Whether `state` could be a checkpoint's.
  bool accepts_state(Bytes state) const;

  // The last entry of the last command that was applied whole.
  Index applied() const { return applied_; }

  // Where the next entries must start.
  Index next_index() const { return next_index_; }

  // Rises with any work done, also inside a command.
  uint64_t progress() const { return progress_; }

  // How many of clients' operations it has executed. A transaction is one.
  uint64_t operations() const { return operations_; }

  const Ledger& ledger() const { return state_.ledger; }
  const Sessions& sessions() const { return state_.sessions; }
  const Locks& locks() const { return state_.locks; }
  const Rulings& rulings() const { return state_.rulings; }
  Version last_delete() const { return editor_.last_delete(); }
  Snapshots& snapshots() { return snapshots_; }

  // While this holds, the tree must not be read.
  bool mid_transaction() const { return transactor_.writing(); }

  // Returns whether it got through them all. It stops short for a page, after a slice of a large
  // transaction, and at the end of one that has kept reads waiting. Throws Damage.
  bool apply(Bytes entries, Listener& listener);

  // Whether apply() would get nowhere until the store has news or the Verify is taken.
  bool blocked() const { return blocked_at_ == store_.events() || verify_.has_value(); }

  // Starts a checkpoint now or, in the middle of a command, as soon as that is finished. Does
  // nothing while one is under way. Returns whether one started now.
  bool request_checkpoint();

  // The nonce of the Verify command at applied(). Nothing more is applied until it is cleared.
  std::optional<uint64_t> pending_verify() const { return verify_; }
  void clear_verify() { verify_.reset(); }

 private:
  void prefetch(Bytes entries);
  bool apply_entry(const Entry& entry, Listener& listener);
  void begin_command(Listener& listener);
  void begin_write(const protocol::Write& write, Listener& listener);
  bool finish_command(Listener& listener);
  void end_write(protocol::Verdict verdict, Listener& listener);
  bool must_wait(const protocol::Operation& operation);
  bool resume(auto& work);
  Transactor::Terms terms() const;

  // Each appends its result, or returns false if it must be tried again later.
  bool execute(const protocol::Put& put);
  bool execute(const protocol::Delete& erase);
  bool execute(const protocol::Add& add);
  bool execute(const protocol::Transact& txn);
  bool execute(const protocol::Across& across);
  bool answer(const protocol::OperationResult& result);

  Store& store_;
  MachineOptions options_;
  State state_;
  Snapshots snapshots_;
  Editor editor_;
  RequestIds ids_;
  Transactor transactor_;
  Participant participant_;

  Index applied_;
  Index next_index_;
  uint64_t progress_ = 0;
  uint64_t operations_ = 0;
  std::optional<uint64_t> verify_;
  bool checkpoint_wanted_ = false;

  std::string command_;
  std::optional<protocol::Write> write_;  // unfinished, with the operations that are still to come
  std::string results_;
  int64_t fuel_ = 0;
  bool reads_kept_waiting_ = false;
  std::optional<uint64_t> blocked_at_;

  KeyBatch upcoming_;
  size_t next_upcoming_ = 0;  // usually the next operation's; it is only ever a guess
};

}  // namespace ikada::storage
