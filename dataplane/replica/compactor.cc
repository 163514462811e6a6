#include "dataplane/replica/compactor.h"

namespace ikada::dataplane {
namespace {

// A checkpoint waits until the log is this many times the pages that it would write.
constexpr uint64_t kLogPerDirtyByte = 4;

// The share of `log_bytes` that is the least between checkpoints, and what a follower keeps.
constexpr uint64_t kSmallShare = 8;

constexpr Duration kCheckpointIntervalWhenFull = 50ms;

}  // namespace

void Compactor::advance(Instant now, bool only_if_urgent) {
  const Index saved = parts_.store.checkpoint().index;
  if (std::exchange(seen_, saved) != saved) {
    ++parts_.counters.checkpoints;
    checkpointed_at_ = now;
  }
  unsaved_bytes_ = parts_.log.bytes_after(std::max(saved, parts_.log.outline().start().index));
  // Generous, since a replica that is being restored must hold all that is written meanwhile.
  parts_.host.set_log_overgrown(unsaved_bytes_ >
                                4 * parts_.options.log_bytes + parts_.store.file_bytes());
  if (!parts_.restoring() && checkpoint_due(now, only_if_urgent))
    parts_.machine.request_checkpoint();
  release_log();
}

bool Compactor::checkpoint_due(Instant now, bool only_if_urgent) const {
  const Index applied = parts_.machine.applied();
  if (parts_.store.checkpointing() || applied == seen_) return false;
  // Only a checkpoint frees the pages and the log that deletes have made needless.
  if (parts_.disk_full()) return now >= checkpointed_at_ + kCheckpointIntervalWhenFull;

  const uint64_t most = parts_.options.log_bytes;
  const uint64_t threshold =
      only_if_urgent
          ? most + most / 2
          : std::clamp(kLogPerDirtyByte * parts_.store.dirty_bytes(), most / kSmallShare, most);
  return overdue() || (unsaved_bytes_ >= threshold &&
                       unsaved_bytes_ - parts_.log.bytes_after(applied) >= threshold);
}

void Compactor::release_log() {
  // A follower keeps a little too, in case it is the next to lead.
  Index wanted;
  uint64_t max_kept_bytes = parts_.options.log_bytes / kSmallShare;
  if (const raft::Leader* leader = parts_.raft.leading()) {
    wanted = parts_.log.outline().last().index;
    for (const raft::Progress& follower : leader->followers()) {
      wanted = std::min(wanted, follower.received());
    }
    max_kept_bytes = parts_.options.log_bytes;
  }
  // A snapshot on its way must still join up with the log when it arrives.
  const Index saved = parts_.restoring() ? Index{} : std::min(seen_, parts_.raft.commit());
  parts_.log.compact(saved, wanted, parts_.log.disk_full() ? 0 : max_kept_bytes);
}

}  // namespace ikada::dataplane
