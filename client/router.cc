#include "client/router.h"

#include <algorithm>

namespace ikada::client {
namespace {

constexpr Duration kSearchInterval = 10ms;
constexpr Duration kRefreshInterval = 250ms;

// The first node to answer may be one that was removed long ago.
constexpr uint64_t kSearchesBeforeSettling = 3;

}  // namespace

Router::Router(protocol::Transport& transport, const std::vector<Address>& seeds, ShardId shard)
    : transport_(transport), seeds_(seeds), shard_(shard) {}

std::optional<Address> Router::address_of(NodeId node) const {
  const Member* member = membership_.find(node);
  return member != nullptr ? std::optional(member->address) : std::nullopt;
}

std::optional<Address> Router::any_node() const {
  if (confirmed_) return leader_;
  return best_ && searches_ > kSearchesBeforeSettling ? std::optional(best_->address)
                                                      : std::nullopt;
}

void Router::handle(Address from, const protocol::Moved& moved) {
  ever_answered_ = true;
  note_witness(from, moved);
  const bool from_leader = moved.sender && moved.sender == moved.leader && moved.term >= term_;
  // The addresses in one membership change when a node restarts with another number of workers.
  if (from_leader || membership_.members.empty() || moved.membership.index > membership_.index ||
      (moved.membership.index == membership_.index && !confirmed_)) {
    membership_ = moved.membership;
  }
  if (from_leader) {
    term_ = moved.term;
    leader_ = from;
    confirmed_ = true;
    searches_ = 0;
    best_ = {from, {moved.term, moved.membership.index}, 0};
    return;
  }
  if (from == leader_ && (moved.term >= term_ || !moved.sender)) confirmed_ = false;
  follow_hint(from, moved);
}

void Router::note_witness(Address from, const protocol::Moved& moved) {
  if (!moved.sender) {
    if (best_ && best_->address == from) best_.reset();
    return;
  }
  const Witness witness{from, {moved.term, moved.membership.index}, searches_};
  if (!best_ || best_->address == from || witness.knowledge > best_->knowledge ||
      searches_ - best_->heard_in_search > kSearchesBeforeSettling) {
    best_ = witness;
  }
}

// The leader is looked up in the reply itself: the list held here may come from an entry that was
// never committed. Two nodes with old news may name each other, so only a later term is followed
// on.
void Router::follow_hint(Address from, const protocol::Moved& moved) {
  const Member* named = moved.membership.find(moved.leader);
  if (named == nullptr || named->address == from) return;
  if (moved.term < term_ + (confirmed_ ? 1 : 0) || moved.term <= hinted_term_) return;
  hinted_term_ = moved.term;
  send(named->address, protocol::Locate{});
}

void Router::refresh(Instant now) {
  if (!confirmed_ || now < next_refresh_) return;
  next_refresh_ = now + kRefreshInterval;
  send(*leader_, protocol::Locate{});
}

void Router::search(Instant now) {
  if (now < next_search_) return;
  next_search_ = now + kSearchInterval;
  ++searches_;
  hinted_term_ = {};
  for (const Address seed : seeds_) send(seed, protocol::Locate{});
  for (const Member& member : membership_.members) {
    if (std::ranges::count(seeds_, member.address) == 0) send(member.address, protocol::Locate{});
  }
}

}  // namespace ikada::client
