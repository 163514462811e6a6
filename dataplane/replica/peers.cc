#include "dataplane/replica/peers.h"

namespace ikada::dataplane {

using namespace protocol;

Peers::Peers(Transport& transport, const ReplicaOptions& options, const LogOutline& log)
    : transport_(transport), self_(options.id), log_(log), founders_(options.founders) {}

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

bool Peers::send(NodeId to, const PeerBody& body) {
  if (std::exchange(sightings_since_, log_.membership().index) != log_.membership().index) {
    sightings_.clear();
  }
  const auto member = std::ranges::find(members(), to, &Member::id);
  const auto sighting = std::ranges::find(sightings_, to, &Sighting::node);
  const bool is_member = member != members().end();
  if (!is_member && sighting == sightings_.end()) return false;
  const PeerMessage header{self_.node, to, is_member ? member->incarnation : Incarnation{}, {}};
  return transport_.send(sighting != sightings_.end() ? sighting->address : member->address,
                         Envelope{self_.shard, header}, body);
}

size_t Peers::max_append_bytes() const {
  return transport_.max_unsplit_bytes() -
         encoded_size(Envelope{{}, PeerMessage{}}, PeerBody(raft::Append{}));
}

}  // namespace ikada::dataplane
