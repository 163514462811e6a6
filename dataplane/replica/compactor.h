#pragma once

#include "dataplane/replica/parts.h"

namespace ikada::dataplane {

// Keeps the log bounded: decides when to checkpoint, and gives back what that has made needless.
class Compactor {
 public:
  explicit Compactor(Parts& parts) : parts_(parts), seen_(parts.store.checkpoint().index) {}

  void advance(Instant now, bool only_if_urgent);

  // Whether writes must wait for a checkpoint.
  bool overdue() const { return unsaved_bytes_ > 2 * parts_.options.log_bytes; }

 private:
  bool checkpoint_due(Instant now, bool only_if_urgent) const;
  void release_log();

  Parts& parts_;
  uint64_t unsaved_bytes_ = 0;
  Index seen_;
  Instant checkpointed_at_;
};

}  // namespace ikada::dataplane
