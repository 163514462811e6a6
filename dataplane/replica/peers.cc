#include "dataplane/replica/peers.h"

namespace ikada::dataplane {

using namespace protocol;

Peers::Peers(Courier& courier, const ReplicaOptions& options, const wal::Log& log)
    : courier_(courier), self_(options.id), incarnation_(log.incarnation()), log_(log.outline()) {
  // A replica that has come back to a founder's node must not found its shard a second time.
  if (log.since() == Index{}) founders_ = options.founders;
}

const std::vector<Member>& Peers::members() const {
  return log_.membership().members.empty() ? founders_ : log_.membership().members;
}

void Peers::heard(NodeId node, Address from) {
  const auto known = std::ranges::find(sightings_, node, &Sighting::node);
  if (known != sightings_.end()) {
    known->address = from;
    return;
  }
  if (sightings_.size() == 2 * kMaxMembers) sightings_.erase(sightings_.begin());
  sightings_.push_back({node, from});
}

// What a node says of itself is newer than what is said of it.
std::optional<Address> Peers::address_of(NodeId node) const {
  const Atlas::Node* known = atlas().find(node);
  if (known == nullptr || !known->facts.live) {
    const auto sighting = std::ranges::find(sightings_, node, &Sighting::node);
    if (sighting != sightings_.end()) return sighting->address;
  }
  return known != nullptr ? std::optional(known->facts.address_for(self_.shard)) : std::nullopt;
}

bool Peers::send(NodeId to, const PeerBody& body) {
  if (std::exchange(sightings_since_, log_.membership().index) != log_.membership().index) {
    sightings_.clear();
  }
  const std::optional<Address> address = address_of(to);
  if (!address) return false;
  const auto member = std::ranges::find(members(), to, &Member::id);
  const Incarnation theirs = member != members().end() ? member->incarnation : Incarnation{};
  const PeerMessage header{self_.node, to, is_raft_reply(body) ? incarnation_ : theirs, {}};
  return courier_.send(*address, Envelope{self_.shard, header}, body);
}

size_t Peers::max_append_bytes() const {
  return transport().max_unsplit_bytes() -
         encoded_size(Envelope{{}, PeerMessage{}}, PeerBody(raft::Append{}));
}

}  // namespace ikada::dataplane
