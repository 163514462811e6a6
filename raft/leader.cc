#include "raft/leader.h"

namespace ikada::raft {
namespace {

constexpr Duration kFirstNudgeAfter = 2ms;

}  // namespace

Leader::Leader(State& state)
    : state_(state), first_index_(state.log().last().index + 1), gate_(state.log().last().index) {
  track_members();
  // Entries of earlier terms are committed only by one of this term (Raft paper, section 5.4.2).
  if (state_.log().membership().members.empty()) {
    append_membership(state_.founding);
  } else {
    append(EntryKind::kNoOp, {});
  }
}

const Progress* Leader::find(NodeId id) const {
  const auto found = std::ranges::find(followers_, id, &Progress::id);
  return found == followers_.end() ? nullptr : &*found;
}

Index Leader::append(EntryKind kind, Bytes payload) {
  const Index index = state_.log().last().index + 1;
  state_.host.append(index, {state_.vote.term, kind, payload});
  gate_.note_appended(payload.size());
  return index;
}

std::optional<Index> Leader::propose(Bytes command) {
  const size_t part_bytes = state_.options.entry_payload_bytes;
  const size_t entries = divide_up(command.size(), part_bytes);
  if (transfer_ || !state_.host.has_room(command.size() + entries * kMaxEntryHeaderBytes))
    return {};
  for (; command.size() > part_bytes; command.remove_prefix(part_bytes)) {
    append(EntryKind::kPart, command.substr(0, part_bytes));
  }
  return append(EntryKind::kCommand, command);
}

void Leader::handle(NodeId from, const AppendAck& ack) {
  Progress* follower = find(from);
  if (follower == nullptr || ack.round > state_.ticket) return;
  follower->handle(ack);
  if (ack.commit <= state_.log().last().index) state_.commit = std::max(state_.commit, ack.commit);
}

void Leader::handle(NodeId from, const AppendReject& reject) {
  Progress* follower = find(from);
  if (follower != nullptr && reject.round <= state_.ticket) follower->handle(reject);
}

void Leader::handle(NodeId from, const ReadIndexRequest& request) {
  if (find(from) == nullptr) return;
  state_.wanted_ticket = state_.ticket + 1;
  const auto waiting = std::ranges::find(forwarded_reads_, from, &ForwardedRead::from);
  // A newer request does not displace a waiting one, or slow rounds would never answer any.
  if (waiting == forwarded_reads_.end()) {
    forwarded_reads_.push_back({from, request.ticket, state_.wanted_ticket});
  }
}

void Leader::flush() {
  advance_commit();
  settle_membership();
  grant_reads();

  const bool heartbeat_due = state_.now >= next_heartbeat_;
  if (heartbeat_due) {
    // All of a worker's leaders beat together, and so share datagrams.
    next_heartbeat_ = next_multiple(state_.now, state_.options.timing.heartbeat);
    // Check-quorum (dissertation section 6.2).
    resigned_ |= !agreed(state_.membership(), true, std::not_fn(&Progress::silent));
  }
  // Reads that arrive during a round share the next one.
  const bool reads_due = state_.wanted_ticket > state_.ticket && confirmed_round_ == state_.ticket;
  const bool nudging = nudge_due();
  if (heartbeat_due || nudging || gate_.is_due(state_.commit))
    gate_.release(state_.log().last().index);
  const bool new_round = heartbeat_due || nudging || reads_due;
  if (new_round) begin_round();
  for (Progress& follower : followers_) follower.send(gate_.released(), new_round);
  hand_over();
}

void Leader::advance_commit() {
  const Index stored = agreed(state_.membership(), state_.host.durable_index(), &Progress::match);
  if (stored >= first_index_) state_.commit = std::max(state_.commit, stored);
}

// While entries wait and none commits, the last datagram or its acknowledgement may have been lost.
// An early heartbeat finds that out. Each waits twice as long as the one before.
bool Leader::nudge_due() {
  if (state_.commit == state_.log().last().index) return next_nudge_ = kNever, false;
  const bool waiting_anew =
      std::exchange(awaited_after_, state_.commit) != state_.commit || next_nudge_ == kNever;
  if (!waiting_anew && state_.now < next_nudge_) return false;
  nudge_patience_ = waiting_anew
                        ? kFirstNudgeAfter
                        : std::min(2 * nudge_patience_, state_.options.timing.election_max);
  next_nudge_ = state_.now + nudge_patience_;
  return !waiting_anew;
}

void Leader::begin_round() {
  round_begun_at_[++state_.ticket % round_begun_at_.size()] = state_.now;
  grant_reads();  // a lone voter is its own majority
}

// ReadIndex (dissertation section 6.4).
void Leader::grant_reads() {
  const uint64_t round = agreed(state_.membership(), state_.ticket, &Progress::acked_round);
  if (round > confirmed_round_ && state_.ticket - round < round_begun_at_.size()) {
    const Duration loyalty = state_.options.timing.election_min;
    lease_end_ = round_begun_at_[round % round_begun_at_.size()] + loyalty - loyalty / 8;
  }
  confirmed_round_ = std::max(confirmed_round_, round);
  if (!has_committed_own_term()) return;

  if (confirmed_round_ > state_.grant.ticket) state_.grant = {confirmed_round_, state_.commit};
  std::erase_if(forwarded_reads_, [&](const ForwardedRead& read) {
    if (read.round > confirmed_round_) return false;
    state_.host.send(read.from, ReadIndexReply{state_.vote.term, read.ticket, state_.commit});
    return true;
  });
}

bool Leader::holds_lease() const {
  return state_.options.timing.leader_leases && !lease_forfeited_ && has_committed_own_term() &&
         state_.now < lease_end_;
}

bool Leader::majority_has_disk_space() const {
  if (!state_.health.disk_full && std::ranges::none_of(followers_, &Progress::disk_full))
    return true;
  return agreed(state_.membership(), !state_.health.disk_full, [](const Progress& follower) {
    return !follower.disk_full() && !follower.silent();
  });
}

}  // namespace ikada::raft
