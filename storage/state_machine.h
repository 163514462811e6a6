#pragma once

#include "base/entry.h"
#include "storage/keys.h"
#include "storage/sessions.h"
#include "storage/store.h"

namespace ikada::storage {

// Applies committed entries to the store. What it does depends on the entries alone, however they
// are batched and wherever it has to pause for a page.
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

  StateMachine(Store& store, SessionLimits limits);

  // Starts over from the store's last checkpoint.
  void restart();

  // Whether `state` could be a checkpoint's.
  bool accepts_state(Bytes state) const;

  // The last entry of the last command that was applied whole.
  Index applied() const { return applied_; }

  // Where the next entries must start.
  Index next_index() const { return next_index_; }

  // Goes as far as it can without waiting. Throws Damage.
  void apply(Bytes entries, Listener& listener);

  // Whether apply() would get nowhere until the store has news or the Verify is taken.
  bool blocked() const { return blocked_at_ == store_.events() || verify_.has_value(); }

  // Starts a checkpoint now or, in the middle of a write, as soon as that is finished. Does nothing
  // while one is under way. Returns whether one started now.
  bool request_checkpoint();

  // The nonce of the Verify command at applied(). Nothing more is applied until it is cleared.
  std::optional<uint64_t> pending_verify() const { return verify_; }
  void clear_verify() { verify_.reset(); }

 private:
  void prefetch(Bytes entries);
  bool apply_entry(const Entry& entry, Listener& listener);
  bool apply_command(Bytes command, Listener& listener);
  bool apply_write(const protocol::Write& write, Listener& listener);

  // Each returns nothing if it must be tried again later.
  std::optional<protocol::OperationResult> execute(Bytes key, const protocol::Put& put);
  std::optional<protocol::OperationResult> execute(Bytes key, const protocol::Delete& erase);
  std::optional<protocol::OperationResult> execute(Bytes key, const protocol::Add& add);

  Store& store_;
  SessionLimits limits_;
  Sessions sessions_;
  Version version_;
  Index applied_;
  Index next_index_;
  std::optional<uint64_t> verify_;

  std::string parts_;
  std::optional<size_t> write_offset_;  // how far into its operations an unfinished write has got
  std::string results_;
  std::optional<uint64_t> blocked_at_;
  bool checkpoint_wanted_ = false;
  KeyBatch upcoming_;
  size_t next_upcoming_ = 0;  // usually the next operation's; it is only ever a guess
};

}  // namespace ikada::storage
