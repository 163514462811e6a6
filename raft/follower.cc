#include "raft/follower.h"

namespace ikada::raft {

void Follower::heard(NodeId from, uint64_t round, Index leader_commit) {
  leader_ = from;
  ack_due_ |= round > round_;
  round_ = std::max(round_, round);
  leader_commit_ = std::max(leader_commit_, leader_commit);
  // Every leader holds every committed entry.
  matched_ = std::max(matched_, state_.commit);
  state_.loyal_until = state_.now + state_.options.timing.election_min;
  state_.restart_election_timer();
}

void Follower::handle(NodeId from, const Append& append) {
  heard(from, append.round, append.commit);
  const LogOutline& log = state_.log();
  if (append.previous.index <= matched_ || log.contains(append.previous)) {
    ack_due_ |= append.entries.bytes.empty();
    accept(append.previous, append.entries.bytes);
    accept_early();
  } else if (matched_ == log.last().index) {
    keep_early(append);
  } else {
    ack_due_ = false;
    state_.host.send(from, AppendReject{state_.vote.term, round_, append.previous.index,
                                        log.last_within(append.previous)});
  }
  advance_commit();
}

void Follower::accept(LogPosition previous, Bytes entries) {
  const LogOutline& log = state_.log();
  if (!log.contains(previous) && previous.index > matched_) return;
  Index index = previous.index;
  matched_ = std::max(matched_, index);
  // Without room they count as lost, and the leader's window shrinks to what the disk can take.
  if (!state_.host.has_room(entries.size())) return;
  while (!entries.empty()) {
    const auto entry = take_front<Entry>(entries);
    if (++index <= matched_) continue;
    if (entry.term < log.at(matched_).term) return;
    // An entry that is already here stays, or a late Append would cut off acknowledged ones.
    if (!log.contains({entry.term, index})) state_.host.append(index, entry);
    matched_ = index;
  }
}

void Follower::keep_early(const Append& append) {
  const Bytes entries = append.entries.bytes;
  sent_through_ = std::max(sent_through_, append.previous.index);
  ack_due_ = true;
  if (entries.empty() || early_bytes_ + entries.size() > state_.options.window_bytes) return;
  const Early early{append.previous.term, std::string(entries)};
  if (early_.try_emplace(append.previous.index, early).second) early_bytes_ += entries.size();
}

void Follower::accept_early() {
  while (!early_.empty() && early_.begin()->first <= matched_) {
    const auto node = early_.extract(early_.begin());
    early_bytes_ -= node.mapped().entries.size();
    accept({node.mapped().previous_term, node.key()}, node.mapped().entries);
    ack_due_ |= matched_ < sent_through_;
  }
}

void Follower::handle(NodeId from, const InstallSnapshot& install) {
  heard(from, install.round, install.position.index);
  const LogOutline& log = state_.log();
  if (install.position.index > matched_ && !log.contains(install.position)) {
    if (!state_.vouched) state_.vouched = log.last();
    state_.host.restart_log(install.position, install.membership);
  }
  matched_ = std::max(matched_, install.position.index);
  ack_due_ = true;
  accept_early();
  advance_commit();
}

void Follower::handle(NodeId /*from*/, const ReadIndexReply& reply) {
  if (reply.ticket <= state_.grant.ticket || reply.ticket > state_.ticket) return;
  state_.grant = {reply.ticket, reply.index};
  if (reply.ticket == state_.ticket) read_retry_ = {};
  leader_commit_ = std::max(leader_commit_, reply.index);
  advance_commit();
}

// Entries past `matched_` may be left from another term, whatever the leader has committed.
void Follower::advance_commit() {
  state_.commit = std::max(state_.commit, std::min(leader_commit_, matched_));
}

void Follower::flush() {
  if (!leader_) return;
  if (state_.host.vote_is_durable()) acknowledge();
  if (state_.wanted_ticket > state_.grant.ticket && state_.now >= read_retry_) request_read_index();
}

void Follower::acknowledge() {
  const Index durable = std::min(matched_, state_.host.durable_index());
  if (!ack_due_ && durable <= acked_durable_) return;
  ack_due_ = false;
  acked_durable_ = durable;
  const Index missing_through = early_.empty() ? sent_through_ : early_.begin()->first;
  const Index commit = state_.vouched ? std::min(state_.commit, matched_) : Index{};
  state_.host.send(leader_,
                   AppendAck{state_.vote.term, round_, matched_, state_.vouched ? Index{} : durable,
                             missing_through, state_.health.disk_full, commit});
}

void Follower::request_read_index() {
  read_retry_ = state_.now + state_.options.timing.heartbeat;
  state_.host.send(leader_, ReadIndexRequest{state_.vote.term, ++state_.ticket});
}

}  // namespace ikada::raft
