#include "dataplane/replica/meter.h"

namespace ikada::dataplane {

void Meter::follow_leadership(const raft::Raft& raft) {
  if (!std::exchange(campaigning_, raft.campaigning()) && campaigning_) ++totals.campaigns;
  if (raft.term() == term_ && raft.leader() == leader_) return;
  term_ = raft.term();
  leader_ = raft.leader();
  if (leader_ && std::exchange(last_led_term_, term_) != term_) ++totals.leader_changes;
  // Another leader's entries may take the places of those that are being timed.
  for (Stopwatch* stopwatch : write_stopwatches()) stopwatch->abandon();
  append_durable_.abandon();
}

void Meter::replicated(const raft::Raft& raft, Index last, Index durable) {
  const bool same_term = raft.term() == term_;
  follow_leadership(raft);
  const Index before = std::exchange(last_, last);
  const uint64_t admitted = std::exchange(admitted_, 0);
  if (raft.leading() == nullptr) {
    // Entries that are durable at once came with a snapshot, or from the disk.
    const Index known = std::max(before, durable);
    if (same_term && last > known) append_durable_.start(profile.turn_began(), last - known, last);
  } else if (admitted > 0) {
    for (Stopwatch* stopwatch : write_stopwatches()) {
      stopwatch->start(profile.turn_began(), admitted, admitted_through_);
    }
  }
  append_durable_.stop(profile.latest(), durable);
  write_durable_.stop(profile.latest(), durable);
  write_committed_.stop(profile.latest(), raft.commit());
}

void Meter::applied(Index applied) {
  applied_ = applied;
  write_applied_.stop(profile.latest(), applied);
}

void Meter::replied() {
  write_replied_.stop(profile.latest(), applied_);
  read_replied_.stop(profile.latest());
}

}  // namespace ikada::dataplane
