#pragma once

#include "dataplane/replica/parts.h"

namespace ikada::dataplane {

// Gathers the other members' Pulses over the peers' own link, so that one node's status page can
// show them all. It sends nothing unless it is asked to.
class Lookout {
 public:
  explicit Lookout(Parts& parts) : parts_(parts) {}

  void ask() {
    std::erase_if(pulses_,
                  [&](const HeardPulse& old) { return !is_member(old.pulse.status.node); });
    for (const Member& member : parts_.peers.members()) {
      if (member.id != parts_.options.id.node) parts_.peers.send(member.id, PulseRequest{});
    }
  }

  // Returns false if the pulse is not its sender's own.
  bool handle(NodeId from, const Pulse& pulse, Instant now) {
    if (pulse.status.node != from) return false;
    std::erase_if(pulses_, [&](const HeardPulse& old) { return old.pulse.status.node == from; });
    if (is_member(from)) pulses_.push_back({pulse, now});
    return true;
  }

  // The latest from each member that has ever answered.
  const std::vector<HeardPulse>& pulses() const { return pulses_; }

 private:
  bool is_member(NodeId node) const {
    return std::ranges::count(parts_.peers.members(), node, &Member::id) > 0;
  }

  Parts& parts_;
  std::vector<HeardPulse> pulses_;
};

}  // namespace ikada::dataplane
