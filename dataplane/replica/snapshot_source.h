#pragma once

#include <map>

#include "dataplane/replica/parts.h"
#include "storage/queries.h"

namespace ikada::dataplane {

// Streams a pinned checkpoint to each peer that asks for one, while writes go on.
class SnapshotSource {
 public:
  explicit SnapshotSource(Parts& parts) : parts_(parts) {}

  void handle(NodeId from, const ChunkRequest& request, Instant now);

  // Throws Damage.
  void advance(Instant now);

 private:
  struct Transfer {
    ChunkRequest request;
    Instant expires;
    bool answer_due = false;

    std::shared_ptr<const storage::Checkpoint> checkpoint;
    size_t state_offset = 0;
    std::optional<storage::RowCursor> cursor;

    ChunkKind kind = ChunkKind::kNotYet;
    std::string bytes;  // kept until the next chunk is asked for
  };

  bool pin(Transfer& transfer);
  void fill(Transfer& transfer) const;
  bool send(NodeId to, const Transfer& transfer);

  Parts& parts_;
  std::map<NodeId, Transfer> transfers_;
};

}  // namespace ikada::dataplane
