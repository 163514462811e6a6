#include "tests/sim/operator.h"

#include <fmt/core.h>

namespace ikada::sim {

using namespace protocol;

Operator::Operator(Cluster& cluster) : cluster_(cluster), caller_(cluster, Authority::kAdmin) {}

template <class... Ts>
void Operator::tell_leader(ShardId shard, Message message, const Ts&... tail) {
  const SimNode* leader = cluster_.leader(shard);
  if (leader != nullptr)
    caller_.send(leader->address_for(shard), shard, std::move(message), tail...);
}

std::vector<Member> Operator::members(ShardId shard) {
  const SimNode* leader = cluster_.leader(shard);
  return leader != nullptr ? leader->parts(shard).raft.membership().settled().members
                           : std::vector<Member>{};
}

Member Operator::as_member(const SimNode& node, Seat seat, ShardId shard) {
  return {node.id(), node.address, node.parts(shard).log.incarnation(), seat,
          node.parts(shard).log.since()};
}

void Operator::add_replica(const SimNode& node, Index based_on, ShardId shard) {
  if (!node.running()) return;
  cluster_.timeline.tell(
      fmt::format("the operator asks for {}, as of entry {}", node.name(shard), based_on.value));
  caller_.send(node.address_for(shard), shard, AddReplica{0, based_on});
}

void Operator::change_membership(std::vector<Member> target, ShardId shard) {
  const SimNode* leader = cluster_.leader(shard);
  if (leader == nullptr) return;
  std::string story = fmt::format("the operator asks that shard {} have the members", shard.value);
  for (const Member& member : target) {
    story += fmt::format(" {}{}", member.id.value, member.votes() ? "" : " (learner)");
  }
  cluster_.timeline.tell(story);
  tell_leader(shard,
              ChangeMembership{0, leader->parts(shard).raft.membership().index, std::move(target)});
}

void Operator::transfer_leadership(NodeId target, ShardId shard) {
  const SimNode* leader = cluster_.leader(shard);
  if (leader == nullptr) return;
  cluster_.timeline.tell(
      fmt::format("the operator asks that node {} lead shard {}", target.value, shard.value));
  tell_leader(shard, TransferLeadership{0, leader->parts(shard).raft.term(), target});
}

uint64_t Operator::verify() {
  const uint64_t nonce = cluster_.random.next() | 1;
  for (const ShardId shard : cluster_.shards())
    tell_leader(shard, Submit{}, Command(Verify{nonce}));
  return nonce;
}

bool Operator::verify_all() {
  const uint64_t nonce = verify();
  const auto all_have = [&](ShardId shard) {
    const std::vector<Member> current = members(shard);
    return !current.empty() && std::ranges::all_of(current, [&](const Member& member) {
      const SimNode& node = cluster_.node(member.id);
      return node.holds(shard) && node.replica(shard).digest().nonce == nonce;
    });
  };
  return cluster_.run_until([&] { return std::ranges::all_of(cluster_.shards(), all_have); },
                            500ms);
}

}  // namespace ikada::sim
