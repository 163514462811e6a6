#include "dataplane/shards/balancer.h"

#include "base/shard_ids.h"

namespace ikada::dataplane {
namespace {

// In rounds.
constexpr int kSettledAfter = 2;
constexpr int kMaxPatience = 64;
constexpr int kPatienceRestoredAfter = 2 * kMaxPatience;

}  // namespace

void Balancer::balance(Instant now) {
  next_round_ = now + options_.balance_interval;
  std::vector<Leadership> leaderships;
  leaderships.reserve(shards_.size());
  for (const ShardId shard : shard_ids(shards_.size())) {
    watch(shard, now);
    leaderships.push_back(leadership_of(shard, now));
  }
  const std::vector<NodeId> plan = spread_leaders(leaderships);
  tenants_.held().for_each([&](ShardId shard) {
    Replica* replica = tenants_.find(shard)->replica();
    if (replica == nullptr || replica->parts().raft.leading() == nullptr) return;
    if (leaderships[shard.value].leader == options_.node() &&
        plan[shard.value] != options_.node()) {
      hand_over(*replica, plan[shard.value], now);
    }
    shards_[shard.value].commit = replica->parts().raft.commit();
  });
}

void Balancer::watch(ShardId shard, Instant now) {
  const protocol::ShardFacts& facts = atlas_[shard];
  Watch& seen = shards_[shard.value];
  if (std::exchange(seen.term, facts.term) != facts.term) {
    seen.settled_at = now + kSettledAfter * options_.balance_interval;
  }
  if (std::exchange(seen.chosen_term, facts.chosen_term) != facts.chosen_term) {
    seen.chosen_until = now + options_.choice_holds_for;
  }
}

Leadership Balancer::leadership_of(ShardId shard, Instant now) const {
  const protocol::ShardFacts& facts = atlas_[shard];
  Leadership leadership{facts.leader};
  const Atlas::Node* leader = atlas_.find(facts.leader);
  const bool chosen = facts.chosen_term >= facts.term && now < shards_[shard.value].chosen_until;
  if (leader == nullptr || !leader->facts.live || chosen || facts.membership.joint())
    return leadership;
  for (const Member& member : facts.membership.members) {
    const Atlas::Node* node = atlas_.find(member.id);
    if (member.votes() && node != nullptr && node->facts.live && !node->retiring &&
        now >= node->live_since + kSettledAfter * options_.balance_interval) {
      leadership.candidates.push_back(member.id);
    }
  }
  return leadership;
}

void Balancer::hand_over(Replica& replica, NodeId successor, Instant now) {
  const ShardId shard = replica.parts().options.id.shard;
  Watch& seen = shards_[shard.value];
  if (now < seen.settled_at || now < seen.tried_at + seen.patience) return;
  const auto followers = replica.parts().raft.leading()->followers();
  const auto follower = std::ranges::find(followers, successor, &raft::Progress::id);
  if (follower == followers.end() || follower->disk_full() || follower->match() < seen.commit)
    return;
  if (!replica.hand_over_to(successor)) return;

  const Duration round = options_.balance_interval;
  if (now >= seen.tried_at + kPatienceRestoredAfter * round) seen.patience = {};
  seen.patience = std::clamp(2 * seen.patience, kSettledAfter * round, kMaxPatience * round);
  seen.tried_at = now;
  agenda_.wake(shard);
}

}  // namespace ikada::dataplane
