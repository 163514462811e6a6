#pragma once

#include <map>

#include "dataplane/replica/parts.h"
#include "storage/queries.h"

namespace ikada::dataplane {

// Streams a pinned checkpoint, while writes go on, to each peer that asks for a snapshot and each
// operator who asks for a backup.
class SnapshotSource {
 public:
  static constexpr size_t kMaxBackups = 4;

  explicit SnapshotSource(Parts& parts) : parts_(parts) {}

  void handle(NodeId from, const ChunkRequest& request, Instant now);
  void handle(Address from, const protocol::BackupRequest& request, Instant now);
  void handle(Address from, const protocol::CloseBackup& close);

  // Throws Damage.
  void advance(Instant now);

  // Whether to hold back checkpoints that can wait, since a fence is about to wait for one.
  bool expects_cut(Instant now) const { return now < cut_expected_until_; }

 private:
  struct Transfer {
    ChunkRequest request;
    Instant expires;
    bool answer_due = false;

    Index index;  // of the checkpoint, once that is chosen
    std::shared_ptr<const storage::Checkpoint> checkpoint;
    size_t state_offset = 0;
    std::optional<storage::RowCursor> cursor;

    ChunkKind kind = ChunkKind::kNotYet;
    std::string bytes;  // kept until the next chunk is asked for

    std::optional<uint64_t> sent_as;  // the transport's number for the chunk

    // Returns whether `number` is that of the chunk at hand, or of the next, to which it moves on.
    bool turn_to(uint64_t number);
    Chunk chunk() const { return {request.transfer, request.number, kind, index, {bytes}}; }
    Chunk not_yet() const { return {request.transfer, request.number, ChunkKind::kNotYet}; }
  };

  struct Backup {
    Transfer transfer;

    // Its ReadIndex, until the replica has applied all that was acknowledged before it began.
    std::optional<uint64_t> ticket;
    std::optional<Index> read_index;

    bool awaits_locks = false;
    std::string state;  // empty until its checkpoint is chosen, which may be before that is written
  };

  std::string_view refusal(Address from, const protocol::BackupRequest& request) const;
  void stand_by(Address from, const protocol::BackupRequest& request, Instant now);
  bool is_confirmed(Backup& backup) const;
  bool choose_checkpoint(Backup& backup);
  bool note_request(Transfer& transfer) const;
  void answer(Transfer& transfer, auto send);
  bool pin(Transfer& transfer);
  void fill(Transfer& transfer, Bytes state) const;

  Parts& parts_;
  std::map<NodeId, Transfer> transfers_;
  std::map<Address, Backup> backups_;
  Instant cut_expected_until_;
};

}  // namespace ikada::dataplane
