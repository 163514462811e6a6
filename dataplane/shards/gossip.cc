#include "dataplane/shards/gossip.h"

#include "base/shard_ids.h"

namespace ikada::dataplane {
namespace {

using namespace protocol;

constexpr int kHeartbeatsPerRound = 3;

}  // namespace

Beacon Gossip::beacon(bool is_answer) const {
  return {{options_.node(), options_.base, options_.count}, atlas_.digest(), retiring_, is_answer};
}

void Gossip::send(Address to, ShardId shard, const GossipBody& body) {
  if (to != options_.address()) courier_.send(to, Envelope{shard, GossipMessage{}}, body);
}

bool Gossip::handle(Address from, ShardId shard, Bytes body, Listener& listener, Instant now) {
  const auto decoded = decode<GossipBody>(body);
  if (!decoded) return false;
  if (const auto* theirs = std::get_if<Beacon>(&*decoded)) return handle(from, *theirs, now);
  if (const auto* pulse = std::get_if<Pulse>(&*decoded))
    return listener.heard(shard, *pulse, now), true;
  if (std::holds_alternative<PulseRequest>(*decoded)) return listener.asked(from, shard, now), true;
  const auto& facts = std::get<ShardFacts>(*decoded);
  if (!check_members(facts.membership.members)) return false;
  atlas_.learn(shard, facts, now);
  return true;
}

bool Gossip::handle(Address from, const Beacon& theirs, Instant now) {
  if (!theirs.node.id || theirs.node.workers == 0) return false;
  if (theirs.node.id != options_.node()) atlas_.heard(theirs.node, theirs.retiring, now);
  if (!theirs.is_answer) send(from, {}, beacon(true));
  if (theirs.digest == atlas_.digest()) return true;
  for (const ShardId shard : shard_ids(options_.shards())) {
    if (!atlas_[shard].membership.members.empty()) send(from, shard, atlas_[shard]);
  }
  return true;
}

void Gossip::announce(ShardId shard) {
  if (atlas_[shard].membership.members.empty()) return;
  const GossipBody news = atlas_[shard];
  for (const Atlas::Node& node : atlas_.nodes()) {
    for (size_t worker = 0; node.facts.live && worker < node.facts.workers; ++worker) {
      send(worker_address(node.facts.address, worker), shard, news);
    }
  }
}

void Gossip::advance(Instant now) {
  // Nothing can be sent to a new node's shards until it has said how many workers it has.
  if (now < next_round_ && atlas_.nodes().size() <= nodes_greeted_) return;
  next_round_ = next_multiple(now, kHeartbeatsPerRound * options_.replica.timing.heartbeat);
  atlas_.age(now);
  nodes_greeted_ = atlas_.nodes().size();
  for (const Atlas::Node& node : atlas_.nodes()) {
    for (size_t worker = 0; worker < (options_.index == 0 ? node.facts.workers : 1); ++worker) {
      send(worker_address(node.facts.address, worker), {}, beacon(false));
    }
  }
}

}  // namespace ikada::dataplane
