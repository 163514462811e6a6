#include "tests/raft/group.h"

namespace ikada::raft {

Server::Server(uint32_t id, const Timing& timing, const LogOutline& log, std::deque<Letter>& mail)
    : options_{NodeId{id}, timing, 16 * kKiB},
      random_(id),
      mail_(mail),
      log_(log),
      durable_(log.last().index),
      vote_{log.last().term, {}},
      durable_vote_(vote_) {}

std::vector<uint64_t> Server::terms() const {
  std::vector<uint64_t> terms;
  for (Index index = log_.start().index + 1; index <= log_.last().index; ++index) {
    terms.push_back(log_.at(index).term.value);
  }
  return terms;
}

void Server::send(NodeId to, const Message& message) {
  IKADA_ASSERT(well_formed(message));
  mail_.push_back({options_.self.value, to.value, encode(message)});
}

void Server::append(Index index, const Entry& entry) {
  ++appended;
  durable_ = std::min(durable_, index - 1);
  log_.drop_after(index - 1);
  log_.append(entry);
  entries_[index] = encode(entry);
}

void Server::restart_log(LogPosition start, const Membership& membership) {
  log_ = LogOutline(start, membership);
  durable_ = start.index;
  restoring = true;
}

EntryRun Server::entries_for(NodeId /*follower*/, Index first, Index last) {
  run_.clear();
  for (Index index = first; index <= last && run_.size() < kMaxEntryBytes; ++index) {
    run_ += entries_.at(index);
  }
  return leading_entries(run_, entries_per_append, kMaxEntryBytes);
}

void Server::flush(Instant now, bool ambitious) {
  if (!holds_writes) {
    durable_ = log_.last().index;
    durable_vote_ = vote_;
  }
  raft_->flush(now - lost_time_, {raft_->commit(), restoring, !ambitious && !leads()});
}

Group::Group(uint32_t voters, Timing timing, LogPosition start) : timing_(timing) {
  Membership membership{.newest_id = {voters}};
  for (uint32_t id = 1; id <= voters; ++id) membership.members.push_back({NodeId{id}});
  for (uint32_t id = 1; id <= voters; ++id) {
    servers_.emplace_back(id, timing_, LogOutline(start, membership), mail_);
    restart(id);
  }
}

uint32_t Group::add_server() {
  const auto id = static_cast<uint32_t>(servers_.size() + 1);
  servers_.emplace_back(id, timing_, LogOutline(), mail_);
  restart(id);
  return id;
}

void Group::give_log(uint32_t id, std::initializer_list<uint64_t> terms) {
  Server& server = (*this)[id];
  for (const uint64_t term : terms) server.append(server.log_.last().index + 1, {Term{term}});
  server.durable_ = server.log_.last().index;
  server.durable_vote_ = {server.log_.last().term, {}};
  restart(id);
}

void Group::crash(uint32_t id) { (*this)[id].raft_.reset(); }

void Group::restart(uint32_t id) {
  Server& server = (*this)[id];
  server.log_.drop_after(server.durable_);
  server.vote_ = server.durable_vote_;
  server.raft_.emplace(server.options_, Recovered{server.vote_, server.log_.start().index}, server,
                       server.random_, now_ - server.lost_time_);
}

void Group::isolate(uint32_t id) { keep_together({id}); }

void Group::keep_together(std::initializer_list<uint32_t> ids) {
  for (uint32_t other = 1; other <= servers_.size(); ++other) {
    if (std::ranges::contains(ids, other)) continue;
    for (const uint32_t id : ids) {
      cut(id, other);
      cut(other, id);
    }
  }
}

void Group::deliver(const Letter& letter) {
  Server& server = (*this)[letter.to];
  server.raft().handle(NodeId{letter.from}, letter.message(), now_ - server.lost_time_);
}

void Group::settle() {
  // A write made in one flush is durable in the next, so quiet takes a few to prove.
  for (int quiet = 0; quiet < 3; ++quiet) {
    for (uint32_t id = 1; id <= servers_.size(); ++id) {
      if (awake(id)) (*this)[id].flush(now_, ambitious_.contains(id));
    }
    for (; !mail_.empty(); quiet = 0, mail_.pop_front()) {
      const Letter& letter = sent.emplace_back(mail_.front());
      if (!awake(letter.to) || cuts_.contains({letter.from, letter.to})) continue;
      if (!drops || !drops(letter)) deliver(letter);
    }
  }
}

void Group::run_for(Duration span) {
  for (const Instant end = now_ + span; now_ < end; settle()) {
    now_ += 5ms;
    for (const uint32_t id : frozen_) (*this)[id].lost_time_ += 5ms;
  }
}

bool Group::elect(uint32_t id) {
  ambitious_ = {id};
  for (const Instant end = now_ + 3s; now_ < end && !(*this)[id].leads();) run_for(5ms);
  ambitious_.clear();
  return (*this)[id].leads();
}

void Group::let_all_campaign() {
  for (uint32_t id = 1; id <= servers_.size(); ++id) ambitious_.insert(id);
}

uint64_t Group::propose(uint32_t id, Bytes command) {
  const Index index = (*this)[id].raft().leading()->propose(command).value();
  settle();
  return index.value;
}

Expected<> Group::change(uint32_t id, std::initializer_list<uint32_t> voters,
                         std::initializer_list<uint32_t> learners) {
  std::vector<Member> target;
  for (const uint32_t voter : voters) target.push_back({NodeId{voter}});
  for (const uint32_t learner : learners)
    target.push_back({.id = {learner}, .seat = Seat::kLearner});
  Raft& raft = (*this)[id].raft();
  Expected<> begun = raft.leading()->change_membership(raft.membership().index, target);
  settle();
  return begun;
}

}  // namespace ikada::raft
