#include "raft/progress.h"

namespace ikada::raft {
namespace {

constexpr size_t kMaxFlights = 4096;

}  // namespace

Progress::Progress(State& state, NodeId id)
    : state_(&state),
      id_(id),
      next_(state.log().last().index + 1),
      window_(state.options.window_bytes),
      flights_(kMaxFlights),
      heard_at_(state.now) {}

bool Progress::heard(uint64_t round) {
  // A replayed reply says nothing about whether the follower still lives.
  if (round > acked_round_) {
    acked_round_ = round;
    heard_at_ = state_->now;
    ever_heard_ = true;
  }
  return round > advanced_in_round_;
}

void Progress::rewind_to(Index previous) {
  next_ = previous + 1;
  received_ = std::min(received_, previous);
  flights_.clear();
  bytes_in_flight_ = 0;
  repair_last_ = {};
}

void Progress::handle(const AppendAck& ack) {
  if (ack.received > state_->log().last().index) return;
  const bool fresh = heard(ack.round);
  if (ack.received < received_ && !fresh) return;
  disk_full_ = ack.disk_full;
  // A follower that restarted, or repaired its log, may hold less than it did.
  if (probing_ || ack.received < received_ || ack.received >= next_) rewind_to(ack.received);
  probing_ = false;
  if (ack.received > received_ || ack.durable > match_) advanced_in_round_ = state_->ticket;
  if (ack.received > received_) fruitless_repairs_ = 0;
  received_ = ack.received;
  match_ = fresh ? ack.durable : std::max(match_, ack.durable);

  for (; !flights_.empty() && flights_.front().last <= received_; flights_.pop()) {
    bytes_in_flight_ -= flights_.front().bytes;
    window_.delivered(flights_.front().bytes);
  }
  plan_repair(ack);
}

// Each gap is repaired once, and again only if a later round shows that the repair was lost too.
void Progress::plan_repair(const AppendAck& ack) {
  const Index last = std::min(ack.missing_through, next_ - 1);
  if (last <= received_ || (received_ < repair_last_ && ack.round <= repaired_in_round_)) return;
  repair_next_ = received_ + 1;
  repair_last_ = last;
  repaired_in_round_ = state_->ticket;
  ++fruitless_repairs_;
  window_.lost();
}

void Progress::handle(const AppendReject& reject) {
  const bool fresh = heard(reject.round);
  if (probing_ ? reject.rejected != next_ - 1 : reject.rejected <= received_ && !fresh) return;

  const LogOutline& log = state_->log();
  const bool compacted =
      reject.hint.index < log.start().index || reject.hint.term < log.start().term;
  const Index candidate = compacted ? Index{} : log.last_within(reject.hint).index;
  if (fresh) match_ = std::min(match_, candidate);
  rewind_to(candidate);
  probing_ = probe_due_ = true;
}

void Progress::send(Index last, bool heartbeat) {
  const LogOutline& log = state_->log();
  repair_next_ = std::max(repair_next_, received_ + 1);
  if ((repair_next_ <= repair_last_ ? repair_next_ : next_) <= log.start().index) {
    return send_snapshot();
  }
  while (repair_next_ <= repair_last_) {
    const EntryRun run = send_entries(repair_next_, repair_last_);
    if (run.count == 0) break;
    repair_next_ = repair_next_ + run.count;
  }
  while (!probing_ && next_ <= last && bytes_in_flight_ < window_.bytes() && !flights_.full()) {
    const EntryRun run = send_entries(next_, last);
    if (run.count == 0) break;
    next_ = next_ + run.count;
    flights_.push() = {next_ - 1, run.bytes.size()};
    bytes_in_flight_ += run.bytes.size();
  }
  // Sent even behind entries: it is small, so it gets through a path that drops large datagrams,
  // and naming the last entry sent lets the follower notice a lost tail.
  if (std::exchange(probe_due_, false) || heartbeat) {
    state_->host.send(
        id_, Append{state_->vote.term, state_->ticket, log.at(next_ - 1), state_->commit, {}});
  }
}

EntryRun Progress::send_entries(Index first, Index last) {
  const EntryRun run = state_->host.entries_for(id_, first, last);
  if (run.count > 0) {
    state_->host.send(id_, Append{state_->vote.term,
                                  state_->ticket,
                                  state_->log().at(first - 1),
                                  state_->commit,
                                  {run.bytes}});
  }
  return run;
}

// If this is lost, the next heartbeat is rejected and leads here again.
void Progress::send_snapshot() {
  const LogOutline& log = state_->log();
  // Not the commit index, which may lie inside a command that cannot be completed without this
  // follower. No snapshot could reach it then.
  const Index index = std::clamp(state_->health.applied, log.start().index, state_->commit);
  state_->host.send(id_, InstallSnapshot{state_->vote.term, state_->ticket, log.at(index),
                                         log.membership_at(index)});
  rewind_to(index);
  probing_ = true;
  probe_due_ = false;
}

}  // namespace ikada::raft
