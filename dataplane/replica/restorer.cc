#include "dataplane/replica/restorer.h"

#include "storage/rows.h"

namespace ikada::dataplane {
namespace {

using protocol::Row;

constexpr Duration kAskAgainAfter = 100ms;
constexpr Duration kChunkPatience = 2s;
constexpr size_t kMaxStateBytes = 64 * kMiB;

}  // namespace

bool Restorer::handle(const Chunk& chunk, Instant now) {
  if (!transfer_ || chunk.transfer != transfer_->request.transfer) return true;
  Transfer& transfer = *transfer_;
  if (chunk.number != transfer.request.number || transfer.kind != ChunkKind::kNotYet) return true;
  transfer.expires = now + kChunkPatience;
  if (chunk.kind == ChunkKind::kNotYet) return true;

  // A repeat of the opening request can make the source start again from a newer checkpoint.
  if (chunk.number > 0 && chunk.index != transfer.index) return abandon(), true;

  const Bytes bytes = chunk.bytes.bytes;
  if (chunk.kind == ChunkKind::kState) {
    if (transfer.state.size() + bytes.size() > kMaxStateBytes) return false;
    transfer.state += bytes;
  } else if (!all_decoded<Row>(bytes, storage::storable)) {
    return false;
  }
  transfer.rows = chunk.kind == ChunkKind::kState ? Bytes() : bytes;
  transfer.rows_offset = 0;
  transfer.kind = chunk.kind;
  transfer.index = chunk.index;
  return true;
}

void Restorer::advance(Instant now) {
  if (parts_.store.checkpointing()) return;
  if (const auto was_repair = std::exchange(publishing_repair_, std::nullopt)) {
    parts_.machine.restart();
    ++parts_.counters.snapshots_installed;
    if (*was_repair) ++parts_.counters.repairs;
  }
  if (!parts_.restoring()) return abandon();

  // The leader may have restarted the log again, past what this snapshot will reach.
  if (transfer_ &&
      std::max(transfer_->request.at_least, transfer_->index) < parts_.log.recovery_start()) {
    abandon();
  }
  if (transfer_ && now >= transfer_->expires) {
    // Keys may have been deleted since a snapshot that did not fit was taken.
    wants_newest_ = parts_.store.disk_full();
    abandon();
  }
  if (!transfer_) return begin(now);

  if (transfer_->kind == ChunkKind::kNotYet) {
    if (now >= transfer_->next_ask) ask(now);
  } else if (insert_rows()) {
    if (transfer_->kind == ChunkKind::kLastRows) return publish(now);
    transfer_->kind = ChunkKind::kNotYet;
    transfer_->expires = now + kChunkPatience;
    ++transfer_->request.number;
    ask(now);
  } else if (parts_.store.disk_full()) {
    parts_.store.give_up_checkpoint();
  }
}

void Restorer::begin(Instant now) {
  const auto source = census_.source_for(parts_.log.recovery_start(), now);
  if (!source) return;
  const Index at_least = wants_newest_ ? source->applied : parts_.log.recovery_start();
  transfer_ = Transfer{source->node, {parts_.random.next(), 0, at_least}, now + kChunkPatience};
  ask(now);
}

void Restorer::ask(Instant now) {
  parts_.peers.send(transfer_->source, transfer_->request);
  transfer_->next_ask = now + kAskAgainAfter;
}

bool Restorer::insert_rows() {
  Transfer& transfer = *transfer_;
  if (!std::exchange(transfer.rebuilding, true)) parts_.store.begin_rebuild();
  for (Bytes rest = Bytes(transfer.rows).substr(transfer.rows_offset); !rest.empty();) {
    const auto row = take_front<Row>(rest);
    if (!parts_.store.has_room_to_apply(transfer.state.size())) return false;
    if (!parts_.store.tree().put(row.key, {row.version, row.value})) return false;
    transfer.rows_offset = transfer.rows.size() - rest.size();
  }
  return true;
}

void Restorer::publish(Instant now) {
  if (!parts_.machine.accepts_state(transfer_->state)) return abandon();
  if (!parts_.store.begin_checkpoint(transfer_->index, transfer_->state)) return;
  publishing_repair_ = !parts_.store.damage().empty();
  // Asking past the end lets the source unpin its checkpoint.
  ++transfer_->request.number;
  ask(now);
  transfer_.reset();
}

}  // namespace ikada::dataplane
