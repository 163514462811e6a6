#include "dataplane/replica/snapshot_source.h"

namespace ikada::dataplane {
namespace {

// A pinned checkpoint holds on to its pages, so one that nobody reads is soon let go.
constexpr Duration kPatience = 3s;

}  // namespace

void SnapshotSource::handle(NodeId from, const ChunkRequest& request, Instant now) {
  auto found = transfers_.find(from);
  if (found == transfers_.end() || found->second.request.transfer != request.transfer) {
    if (request.number != 0 || transfers_.size() > kMaxMembers) return;
    found = transfers_.insert_or_assign(from, Transfer{request}).first;
  }
  Transfer& transfer = found->second;
  const bool ready = transfer.kind != ChunkKind::kNotYet;
  if (ready && request.number == transfer.request.number + 1) {
    if (transfer.kind == ChunkKind::kLastRows) return void(transfers_.erase(found));
    transfer.request.number = request.number;
    transfer.kind = ChunkKind::kNotYet;
    transfer.bytes.clear();
  } else if (request.number != transfer.request.number) {
    return;
  } else if (!ready) {
    send(from, transfer);
  }
  transfer.answer_due = true;
  transfer.expires = now + kPatience;
}

void SnapshotSource::advance(Instant now) {
  std::erase_if(transfers_, [&](const auto& transfer) {
    return transfer.second.expires <= now || parts_.restoring();
  });
  for (auto& [node, transfer] : transfers_) {
    if (!transfer.answer_due || !pin(transfer)) continue;
    if (transfer.kind == ChunkKind::kNotYet) fill(transfer);
    if (transfer.kind != ChunkKind::kNotYet) transfer.answer_due = !send(node, transfer);
  }
}

bool SnapshotSource::pin(Transfer& transfer) {
  if (transfer.checkpoint) return true;
  if (parts_.store.checkpoint().index < transfer.request.at_least) {
    if (parts_.machine.applied() >= transfer.request.at_least) parts_.machine.request_checkpoint();
    return false;
  }
  transfer.checkpoint = parts_.store.pin();
  transfer.cursor.emplace(parts_.store.tree().reader(), transfer.checkpoint->root);
  return true;
}

void SnapshotSource::fill(Transfer& transfer) const {
  const size_t chunk_bytes = parts_.options.snapshot_chunk_bytes;
  const Bytes state = transfer.checkpoint->state;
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

bool SnapshotSource::send(NodeId to, const Transfer& transfer) {
  Chunk chunk{transfer.request.transfer, transfer.request.number, transfer.kind};
  if (transfer.kind != ChunkKind::kNotYet) {
    chunk.index = transfer.checkpoint->index;
    chunk.bytes = {transfer.bytes};
  }
  return parts_.peers.send(to, chunk);
}

}  // namespace ikada::dataplane
