#include "tests/sim/operator.h"

#include <fmt/core.h>

namespace ikada::sim {

using namespace protocol;

Operator::Operator(Cluster& cluster) : cluster_(cluster), caller_(cluster, Authority::kAdmin) {}

template <class... Ts>
void Operator::tell_leader(Message message, const Ts&... tail) {
  const SimNode* leader = cluster_.leader();
  if (leader != nullptr) caller_.send(leader->address, std::move(message), tail...);
}

std::vector<Member> Operator::members() {
  const SimNode* leader = cluster_.leader();
  return leader != nullptr ? leader->parts().raft.membership().settled().members
                           : std::vector<Member>{};
}

Member Operator::as_member(const SimNode& node, Seat seat) {
  return {node.id(), node.address, node.parts().log.incarnation(), seat};
}

void Operator::change_membership(std::vector<Member> target) {
  const SimNode* leader = cluster_.leader();
  if (leader == nullptr) return;
  std::string story = "the operator asks for the members";
  for (const Member& member : target) {
    story += fmt::format(" {}{}", member.id.value, member.votes() ? "" : " (learner)");
  }
  cluster_.timeline.tell(story);
  tell_leader(ChangeMembership{0, leader->parts().raft.membership().index, std::move(target)});
}

void Operator::transfer_leadership(NodeId target) {
  const SimNode* leader = cluster_.leader();
  if (leader == nullptr) return;
  cluster_.timeline.tell(fmt::format("the operator asks that node {} lead", target.value));
  tell_leader(TransferLeadership{0, leader->parts().raft.term(), target});
}

uint64_t Operator::verify() {
  const uint64_t nonce = cluster_.random.next() | 1;
  tell_leader(Submit{}, Command(Verify{nonce}));
  return nonce;
}

bool Operator::verify_all() {
  const uint64_t nonce = verify();
  const auto has_digest = [&](const Member& member) {
    const SimNode& node = cluster_.node(member.id);
    return node.running() && node.replica().digest().nonce == nonce;
  };
  const auto all_have = [&] {
    const std::vector<Member> current = members();
    return !current.empty() && std::ranges::all_of(current, has_digest);
  };
  return cluster_.run_until(all_have, 500ms);
}

}  // namespace ikada::sim
