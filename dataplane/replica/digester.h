#pragma once

#include "dataplane/replica/parts.h"
#include "storage/queries.h"

namespace ikada::dataplane {

// Carries out Verify commands: takes a checkpoint at that very entry, and hashes it in the
// background. A newer command displaces one that is unfinished. One that comes during another
// checkpoint is skipped, since waiting would hold up every write, and its sender asks again.
class Digester {
 public:
  explicit Digester(Parts& parts) : parts_(parts) {}

  const protocol::Digest& latest() const { return latest_; }

  // Returns whether it could go on at once. Throws Damage.
  bool advance(Instant now);

  // Whether to hold back checkpoints that can wait, so that the next try is not skipped too.
  bool expects_retry(Instant now) const { return now < retry_expected_until_; }

 private:
  struct Job {
    protocol::Digest digest;
    std::shared_ptr<const storage::Checkpoint> checkpoint;
    std::optional<storage::RowCursor> cursor;
  };

  bool hash_some();

  Parts& parts_;
  std::optional<Job> job_;
  std::string rows_;
  protocol::Digest latest_;
  Instant retry_expected_until_;
};

}  // namespace ikada::dataplane
