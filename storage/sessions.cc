#include "storage/sessions.h"

namespace ikada::storage {
namespace {

using protocol::Verdict;

constexpr size_t kKeptBufferBytes = 64 * kKiB;

struct SavedSession {
  SessionId id;
  uint64_t floor = 0;
  uint64_t next = 0;
  bool stripped = false;
  Bytes replies;
  uint64_t aborted_through = 0;
  Bytes suspended;

  static auto fields(auto& self) {
    return std::tie(self.id, self.floor, self.next, self.stripped, self.replies,
                    self.aborted_through, self.suspended);
  }
};

}  // namespace

void Sessions::add(Session session) {
  reply_bytes_ += session.bytes();
  const uint64_t id = session.id.value;
  std::list<Session>& list = list_of(session);
  by_id_.emplace(id, list.insert(list.end(), std::move(session)));
}

void Sessions::close(SessionId id) {
  const auto found = by_id_.find(id.value);
  if (found == by_id_.end()) return;
  reply_bytes_ -= found->second->bytes();
  list_of(*found->second).erase(found->second);
  by_id_.erase(found);
}

// The nonce keeps others from guessing an id, and so from spending the sequence numbers of a client
// with a mightier key. It is spread over 64 bits, so that ids repeat only by design.
SessionId Sessions::open(Index at, const protocol::OpenSession& command) {
  const SessionId id{at.value + command.nonce * kGoldenRatio};
  close(command.replaces);
  close(id);
  if (by_id_.size() == limits_.count) close((stripped_.empty() ? by_age_ : stripped_).front().id);
  add({.id = id});
  return id;
}

void Sessions::raise_floor(Session& session, uint64_t floor) {
  if (floor <= session.floor) return;
  Bytes kept = session.replies();
  for (; session.floor < std::min(floor, session.next); ++session.floor) take_front<Bytes>(kept);
  reply_bytes_ -= session.replies().size() - kept.size();
  session.start = session.buffer.size() - kept.size();
  if (session.start > kept.size()) session.buffer.erase(0, std::exchange(session.start, 0));
  if (kept.empty() && session.buffer.capacity() > kKeptBufferBytes) session.buffer.shrink_to_fit();
  if (floor > session.next) reply_bytes_ -= std::exchange(session.suspended, {}).size();
  session.floor = floor;
  session.next = std::max(session.next, floor);
}

std::optional<Sessions::Ruling> Sessions::admit(const protocol::Write& write) {
  const auto found = by_id_.find(write.session.value);
  if (found == by_id_.end()) return Ruling{Verdict::kNoSession};
  by_age_.splice(by_age_.end(), list_of(*found->second), found->second);
  Session& session = by_age_.back();
  session.stripped = false;
  raise_floor(session, write.floor);

  if (write.sequence == session.next) return {};
  if (write.sequence > session.next) return Ruling{Verdict::kGap};
  if (write.sequence < session.floor) return Ruling{Verdict::kBelowFloor};
  Bytes replies = session.replies();
  for (uint64_t earlier = session.floor; earlier < write.sequence; ++earlier)
    take_front<Bytes>(replies);
  return Ruling{Verdict::kApplied, take_front<Bytes>(replies)};
}

void Sessions::record(Bytes results) {
  Session& session = by_age_.back();
  ++session.next;
  encode_onto(session.buffer, results);
  reply_bytes_ += encoded_size(results);
  keep_to_limit();
}

void Sessions::suspend(Bytes results) {
  by_age_.back().suspended = results;
  reply_bytes_ += results.size();
  keep_to_limit();
}

std::string Sessions::take_suspended() {
  reply_bytes_ -= by_age_.back().suspended.size();
  return std::exchange(by_age_.back().suspended, {});
}

void Sessions::abort_through(SessionId id, uint64_t number) {
  const auto found = by_id_.find(id.value);
  if (found == by_id_.end()) return;
  found->second->aborted_through = std::max(found->second->aborted_through, number);
}

void Sessions::keep_to_limit() {
  while (reply_bytes_ > limits_.reply_bytes && by_age_.size() > 1) {
    Session& oldest = by_age_.front();
    // A write that is half done must not start over.
    raise_floor(oldest, oldest.next + (oldest.suspended.empty() ? 0 : 1));
    oldest.buffer.shrink_to_fit();
    oldest.stripped = true;
    stripped_.splice(stripped_.end(), by_age_, by_age_.begin());
  }
  // A client that never raises its floor is not spared either.
  Session& session = by_age_.back();
  while (reply_bytes_ > limits_.reply_bytes && session.floor + 1 < session.next) {
    raise_floor(session, session.floor + 1);
  }
}

void Sessions::save(std::string& out) const {
  for (const std::list<Session>* list : {&stripped_, &by_age_}) {
    for (const Session& one : *list) {
      encode_onto(out, SavedSession{one.id, one.floor, one.next, one.stripped, one.replies(),
                                    one.aborted_through, one.suspended});
    }
  }
}

bool Sessions::load(Bytes saved) {
  *this = Sessions(limits_);
  return all_decoded<SavedSession>(saved, [&](const SavedSession& session) {
    uint64_t count = 0;
    const bool whole = all_decoded<Bytes>(session.replies, [&](Bytes) { return ++count > 0; });
    const bool sound =
        all_decoded<protocol::OperationResult>(session.suspended, [](auto&) { return true; });
    if (!whole || !sound || session.floor + count != session.next ||
        by_id_.contains(session.id.value))
      return false;
    add({session.id, session.floor, session.next, std::string(session.replies), 0, session.stripped,
         session.aborted_through, std::string(session.suspended)});
    return true;
  });
}

}  // namespace ikada::storage
