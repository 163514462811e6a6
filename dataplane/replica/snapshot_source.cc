#include "dataplane/replica/snapshot_source.h"

namespace ikada::dataplane {
namespace {

using protocol::BackupMode;
using protocol::BackupRequest;

// A pinned checkpoint holds on to its pages, so one that nobody reads is soon let go. A backup gets
// longer, since it may be written to a pipe or to a slow disk.
constexpr Duration kPeerPatience = 3s;
constexpr Duration kBackupPatience = 30s;

constexpr Duration kCutPatience = 5s;

std::string backup_state(const storage::Ledger& ledger, const storage::Root& root) {
  return encode(protocol::BackupState{ledger.version, ledger.ticks, root.keys});
}

bool has_write_locks(const storage::Checkpoint& checkpoint) {
  storage::State state;
  return !state.load(checkpoint.state) || state.locks.may_change_anything();
}

}  // namespace

bool SnapshotSource::Transfer::turn_to(uint64_t number) {
  if (kind != ChunkKind::kNotYet && kind != ChunkKind::kLastRows && number == request.number + 1) {
    request.number = number;
    kind = ChunkKind::kNotYet;
    bytes.clear();
    sent_as.reset();
  }
  return number == request.number;
}

// A second copy would only slow the first, and on a slow path neither would arrive in time. Returns
// whether the first is getting through, so that the asker should be told to wait.
bool SnapshotSource::note_request(Transfer& transfer) const {
  const std::optional<size_t> taken =
      transfer.sent_as ? parts_.peers.transport().fragments_taken(*transfer.sent_as) : std::nullopt;
  transfer.answer_due = !taken;
  return taken.value_or(0) > 0;
}

void SnapshotSource::answer(Transfer& transfer, auto send) {
  if (transfer.kind == ChunkKind::kNotYet) return;
  const protocol::Transport& transport = parts_.peers.transport();
  const uint64_t number = transport.next_number();
  transfer.answer_due = !send(transfer.chunk());
  if (transport.next_number() != number) transfer.sent_as = number;
}

void SnapshotSource::handle(NodeId from, const ChunkRequest& request, Instant now) {
  auto found = transfers_.find(from);
  if (found == transfers_.end() || found->second.request.transfer != request.transfer) {
    if (request.number != 0 || transfers_.size() > kMaxMembers) return;
    found = transfers_.insert_or_assign(from, Transfer{request}).first;
  }
  Transfer& transfer = found->second;
  if (transfer.kind == ChunkKind::kLastRows && request.number == transfer.request.number + 1) {
    return void(transfers_.erase(found));
  }
  const bool waits = transfer.kind == ChunkKind::kNotYet;
  if (!transfer.turn_to(request.number)) return;
  if (note_request(transfer) || waits) parts_.peers.send(from, transfer.not_yet());
  transfer.expires = now + kPeerPatience;
}

void SnapshotSource::handle(Address from, const BackupRequest& request, Instant now) {
  // A backup whose cut has failed starts over under the next number.
  handle(from, protocol::CloseBackup{request.transfer - 1});
  if (const std::string_view why = refusal(from, request); !why.empty()) {
    return void(parts_.peers.reply(from, protocol::AdminReply{request.transfer, std::string(why)}));
  }
  if (request.mode == BackupMode::kStandBy) return stand_by(from, request, now);
  const auto [found, opened] = backups_.try_emplace(from);
  Backup& backup = found->second;
  Transfer& transfer = backup.transfer;
  if (opened) {
    transfer.request = {request.transfer, 0, parts_.machine.applied()};
    if (request.mode != BackupMode::kStale) backup.ticket = parts_.raft.request_read(now);
    backup.awaits_locks = request.mode == BackupMode::kCut;
  }
  const bool waits = !opened && transfer.kind == ChunkKind::kNotYet;
  if (!transfer.turn_to(request.number)) return;
  // Without a majority it stays silent, so that the operator's timeout runs out.
  if ((note_request(transfer) || waits) && (!backup.ticket || backup.read_index)) {
    parts_.peers.reply(from, transfer.not_yet());
  }
  transfer.expires = now + kBackupPatience;
}

void SnapshotSource::stand_by(Address from, const BackupRequest& request, Instant now) {
  if (const auto open = backups_.find(from); open != backups_.end()) {
    return void(open->second.transfer.expires = now + kBackupPatience);
  }
  cut_expected_until_ = now + kCutPatience;
  if (parts_.store.checkpointing()) {
    parts_.peers.reply(from, Chunk{request.transfer, 0, ChunkKind::kNotYet});
  } else {
    parts_.peers.reply(from, protocol::AdminReply{request.transfer});
  }
}

std::string_view SnapshotSource::refusal(Address from, const BackupRequest& request) const {
  if (parts_.blank() || parts_.restoring()) return "it holds no whole copy of the data now";
  const auto found = backups_.find(from);
  if (found != backups_.end()) {
    const bool same = found->second.transfer.request.transfer == request.transfer;
    return same ? "" : "it is sending another backup to this address";
  }
  if (request.number != 0) return "it has restarted, or was kept waiting for too long";
  return backups_.size() < kMaxBackups ? "" : "it is sending too many backups already";
}

void SnapshotSource::handle(Address from, const protocol::CloseBackup& close) {
  const auto found = backups_.find(from);
  if (found != backups_.end() && found->second.transfer.request.transfer == close.transfer) {
    backups_.erase(found);
  }
}

void SnapshotSource::advance(Instant now) {
  const auto over = [&](const Transfer& any) { return any.expires <= now || parts_.restoring(); };
  std::erase_if(transfers_, [&](const auto& entry) { return over(entry.second); });
  std::erase_if(backups_, [&](const auto& entry) { return over(entry.second.transfer); });

  for (auto& [node, transfer] : transfers_) {
    if (!transfer.answer_due || !pin(transfer)) continue;
    fill(transfer, transfer.checkpoint->state);
    answer(transfer, [&, to = node](const Chunk& chunk) { return parts_.peers.send(to, chunk); });
  }
  for (auto& [address, backup] : backups_) {
    Transfer& transfer = backup.transfer;
    if (!is_confirmed(backup) || !choose_checkpoint(backup)) continue;
    // It is pinned in the very turn in which it is complete, so no later one takes its place.
    const bool pinned = parts_.store.checkpoint().index >= transfer.index && pin(transfer);
    if (!transfer.answer_due || (!pinned && transfer.request.number > 0)) continue;
    fill(transfer, backup.state);
    answer(transfer,
           [&, to = address](const Chunk& chunk) { return parts_.peers.reply(to, chunk); });
  }
}

bool SnapshotSource::is_confirmed(Backup& backup) const {
  if (!backup.ticket) return true;
  const raft::ReadGrant grant = parts_.raft.read_grant();
  if (!backup.read_index && *backup.ticket <= grant.ticket) backup.read_index = grant.index;
  if (!backup.read_index || parts_.machine.next_index() <= *backup.read_index) return false;
  // The read index may be in the middle of a command, where no checkpoint can be.
  backup.transfer.request.at_least = parts_.machine.applied();
  backup.ticket.reset();
  return true;
}

// A fence need last only until the checkpoint has begun, so the state does not wait for its end.
bool SnapshotSource::choose_checkpoint(Backup& backup) {
  if (!backup.state.empty()) return true;
  Transfer& transfer = backup.transfer;
  storage::StateMachine& machine = parts_.machine;
  if (backup.awaits_locks) {
    if (machine.locks().may_change_anything()) return false;
    transfer.request.at_least = machine.applied();
  }
  // The last lock may have gone in the middle of a command, before which `last` was taken.
  const storage::Checkpoint& last = parts_.store.checkpoint();
  if (last.index >= transfer.request.at_least && !(backup.awaits_locks && has_write_locks(last))) {
    transfer.index = last.index;
    backup.state = backup_state(storage::ledger_in(last.state), last.root);
  } else if (machine.request_checkpoint()) {
    transfer.index = machine.applied();
    backup.state = backup_state(machine.ledger(), parts_.store.tree().root());
  }
  return !backup.state.empty();
}

bool SnapshotSource::pin(Transfer& transfer) {
  if (transfer.checkpoint) return true;
  if (parts_.store.checkpoint().index < transfer.request.at_least) {
    if (parts_.machine.applied() >= transfer.request.at_least) parts_.machine.request_checkpoint();
    return false;
  }
  transfer.checkpoint = parts_.store.pin();
  transfer.index = transfer.checkpoint->index;
  transfer.cursor.emplace(parts_.store.tree().reader(), transfer.checkpoint->root);
  return true;
}

void SnapshotSource::fill(Transfer& transfer, Bytes state) const {
  if (transfer.kind != ChunkKind::kNotYet) return;
  const size_t chunk_bytes = parts_.options.snapshot_chunk_bytes;
  if (transfer.state_offset < state.size()) {
    transfer.bytes = state.substr(transfer.state_offset, chunk_bytes);
    transfer.state_offset += transfer.bytes.size();
    transfer.kind = ChunkKind::kState;
    return;
  }
  using enum storage::TreeReader::ScanEnd;
  const auto end = transfer.cursor->read(transfer.bytes, chunk_bytes);
  if (end != kBlocked) transfer.kind = end == kExhausted ? ChunkKind::kLastRows : ChunkKind::kRows;
}

}  // namespace ikada::dataplane
