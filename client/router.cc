#include "client/router.h"

#include <algorithm>

namespace ikada::client {
namespace {

constexpr Duration kMinSearchPause = 10ms;
constexpr Duration kMaxSearchPause = 250ms;
constexpr int kMaxSilences = 4;
constexpr Duration kRefreshInterval = 1s;

// Searches slow down to one in this share of the time since the leader was last known.
constexpr int kSearchShare = 10;

// The first node to answer may be one that was removed long ago.
constexpr uint64_t kSearchesBeforeSettling = 3;

}  // namespace

Router::Router(protocol::Transport& transport, const std::vector<Address>& seeds, ShardId shard,
               Random& random)
    : transport_(transport), seeds_(seeds), shard_(shard), random_(random) {}

std::optional<Address> Router::address_of(NodeId node) const {
  const Member* member = membership_.find(node);
  return member != nullptr ? std::optional(member->address) : std::nullopt;
}

std::optional<Address> Router::any_node() const {
  if (confirmed_) return leader_;
  return best_ && searches_ > kSearchesBeforeSettling ? std::optional(best_->address)
                                                      : std::nullopt;
}

void Router::handle(Address from, const protocol::Moved& moved, Instant now) {
  ever_answered_ = true;
  if (const auto asked = inquiries_.find(from); asked != inquiries_.end()) {
    asked->second.unanswered = 0;
    asked->second.next = std::min(asked->second.next, now + kMinSearchPause / 2);
  }
  note_witness(from, moved);
  const bool from_leader = moved.sender && moved.sender == moved.leader && moved.term >= term_;
  // The addresses in one membership change when a node restarts with another number of workers.
  if (from_leader || membership_.members.empty() || moved.membership.index > membership_.index ||
      (moved.membership.index == membership_.index && !confirmed_)) {
    membership_ = moved.membership;
  }
  if (from_leader) {
    term_ = moved.term;
    best_ = {from, {moved.term, moved.membership.index}, 0};
    return confirm(from);
  }
  if (from == leader_ && (moved.term >= term_ || !moved.sender)) {
    leader_.reset();
    confirmed_ = false;
  }
  follow_hint(from, moved, now);
}

void Router::hear_write_reply(Address from) {
  if (!confirmed_ && from == leader_) confirm(from);
}

void Router::confirm(Address leader) {
  leader_ = leader;
  confirmed_ = true;
  searches_ = 0;
  inquiries_.clear();
  next_search_ = std::min(next_search_, last_search_ + kMinSearchPause);
}

void Router::note_witness(Address from, const protocol::Moved& moved) {
  if (!moved.sender) {
    if (best_ && best_->address == from) best_.reset();
    return;
  }
  const Witness witness{from, {moved.term, moved.membership.index}, searches_};
  if (!best_ || best_->address == from || witness.knowledge > best_->knowledge ||
      searches_ > best_->heard_in_search + kSearchesBeforeSettling) {
    best_ = witness;
  }
}

// The leader is looked up in the reply itself: the list held here may come from an entry that was
// never committed. One that has only now been elected is asked at once, however silent it has been.
void Router::follow_hint(Address from, const protocol::Moved& moved, Instant now) {
  const Member* named = moved.membership.find(moved.leader);
  if (named == nullptr || named->address == from) return;
  if (moved.term < term_ + (confirmed_ ? 1 : 0)) return;
  Inquiry& inquiry = inquiries_[named->address];
  if (moved.term > std::max(term_, inquiry.hinted_term)) inquiry = {.hinted_term = moved.term};
  ask(named->address, now);
}

void Router::refresh(Instant now) {
  if (!confirmed_ || now < next_refresh_) return;
  next_refresh_ = now + kRefreshInterval;
  send(*leader_, protocol::Locate{});
}

void Router::search(Instant now) {
  if (now < next_search_) return;
  if (searches_++ == 0) first_search_ = now;
  last_search_ = now;
  const Duration pause =
      std::clamp((now - first_search_) / kSearchShare, kMinSearchPause, kMaxSearchPause);
  next_search_ = now + random_.between(pause * 3 / 4, pause * 5 / 4);
  for (const Address seed : seeds_) ask(seed, now);
  for (const Member& member : membership_.members) ask(member.address, now);
}

// The pauses are random, or clients that began together would stay together.
void Router::ask(Address node, Instant now) {
  Inquiry& inquiry = inquiries_[node];
  if (now < inquiry.next) return;
  const Duration pause = kMinSearchPause * (1 << inquiry.unanswered);
  inquiry.unanswered = std::min(inquiry.unanswered + 1, kMaxSilences);
  inquiry.next = now + random_.between(pause / 2, pause);
  send(node, protocol::Locate{});
}

}  // namespace ikada::client
