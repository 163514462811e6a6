#include "dataplane/shards/atlas.h"

#include <algorithm>
#include <bit>

#include "base/shard_ids.h"
#include "dataplane/shards/placement.h"

namespace ikada::dataplane {
namespace {

using namespace protocol;

constexpr Duration kForgetAfter = 1min;

}  // namespace

Atlas::Atlas(const WorkerOptions& options, Instant now)
    : self_(options.node()),
      silence_(2 * options.replica.timing.election_max),
      shards_(options.shards()) {
  heard({self_, options.base, options.count}, false, now);
  const std::vector<Member>& founders = options.replica.founders;
  for (const Member& founder : founders) mention(founder, now);
  for (const ShardId shard : shard_ids(shards_.size())) {
    shards_[shard.value].membership.members = founders_of(shard, founders, options.replicas);
  }
  update_digest();
}

const Atlas::Node* Atlas::find(NodeId id) const {
  const auto found = std::ranges::find(nodes_, id, [](const Node& node) { return node.facts.id; });
  return found == nodes_.end() ? nullptr : &*found;
}

bool Atlas::update_digest() {
  digest_ = 0;
  for (const ShardFacts& facts : shards_) {
    for (const uint64_t part :
         {facts.term.value, facts.chosen_term.value, facts.membership.index.value}) {
      digest_ = (std::rotl(digest_, 29) + part + 1) * kGoldenRatio;
    }
  }
  return true;
}

bool Atlas::learn(ShardId shard, const ShardFacts& facts, Instant now) {
  bool news = learn_leader(shard, facts.term, facts.leader);
  news |= learn_membership(shard, facts.membership, now);
  return learn_choice(shard, facts.chosen_term) || news;
}

bool Atlas::learn_leader(ShardId shard, Term term, NodeId leader) {
  ShardFacts& known = shards_[shard.value];
  if (!leader || term <= known.term) return false;
  known.term = term;
  known.leader = leader;
  return update_digest();
}

bool Atlas::learn_membership(ShardId shard, const Membership& committed, Instant now) {
  Membership& known = shards_[shard.value].membership;
  if (committed.index <= known.index) return false;
  known = committed;
  for (const Member& member : known.members) mention(member, now);
  return update_digest();
}

bool Atlas::learn_choice(ShardId shard, Term chosen_term) {
  Term& known = shards_[shard.value].chosen_term;
  if (chosen_term <= known) return false;
  known = chosen_term;
  return update_digest();
}

// Null if there is no room.
Atlas::Node* Atlas::admit(NodeId id, Address address, Instant now) {
  if (const Node* known = find(id)) return &nodes_[known - nodes_.data()];
  if (nodes_.size() == 2 * kMaxNodes) return nullptr;
  const auto place =
      std::ranges::lower_bound(nodes_, id, {}, [](const Node& node) { return node.facts.id; });
  return &*nodes_.insert(place, {{id, address}, now});
}

void Atlas::mention(const Member& member, Instant now) {
  Node* node = admit(member.id, member.address, now);
  if (node != nullptr && !node->facts.live) node->facts.address = member.address;
}

void Atlas::heard(const NodeFacts& facts, bool retiring, Instant now) {
  Node* node = admit(facts.id, facts.address, now);
  if (node == nullptr) return;
  *node = {facts, node->known_since, now, node->facts.live ? node->live_since : now, retiring};
  node->facts.live = true;
}

bool Atlas::is_named(NodeId id) const {
  return std::ranges::any_of(shards_, [&](const ShardFacts& facts) {
    return facts.membership.index == Index{} || facts.membership.find(id) != nullptr;
  });
}

void Atlas::age(Instant now) {
  for (Node& node : nodes_) {
    node.facts.live = node.facts.id == self_ || (node.heard_at && now - *node.heard_at < silence_);
  }
  std::erase_if(nodes_, [&](const Node& node) {
    return !node.facts.live && now - node.heard_at.value_or(node.known_since) >= kForgetAfter &&
           !is_named(node.facts.id);
  });
}

Address Atlas::address_of(const Member& member, ShardId shard) const {
  const Node* node = find(member.id);
  return worker_address(member.address, worker_of(shard, node ? node->facts.workers : 1));
}

bool Atlas::is_worker(Address address) const {
  return std::ranges::any_of(nodes_, [&](const Node& node) {
    const Address base = node.facts.address;
    return address.ip == base.ip && address.port >= base.port &&
           address.port - base.port < node.facts.workers;
  });
}

Moved Atlas::moved(ShardId shard, Term term, NodeId sender, NodeId leader, Index index,
                   std::vector<Member> members) const {
  for (Member& member : members) member.address = address_of(member, shard);
  return {.term = term,
          .sender = sender,
          .leader = leader,
          .membership = {index, {}, std::move(members)},
          .shards = static_cast<uint16_t>(shards_.size())};
}

MapReply Atlas::map(uint64_t id) const {
  MapReply reply{.id = id, .sender = self_, .shards = shards_};
  for (const Node& node : nodes_) reply.nodes.push_back(node.facts);
  return reply;
}

}  // namespace ikada::dataplane
