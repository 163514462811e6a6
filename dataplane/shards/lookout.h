#pragma once

#include <functional>
#include <map>

#include "base/shard_ids.h"
#include "dataplane/shards/gossip.h"
#include "dataplane/shards/tenants.h"

namespace ikada::dataplane {

// Gathers the Pulses of other nodes' replicas over the peers' own link, so that one node's status
// page can show every shard, also those that it does not hold. It sends nothing unless it is asked.
class Lookout final : public Gossip::Listener {
 public:
  Lookout(const WorkerOptions& options, Courier& courier, const Tenants& tenants)
      : options_(options), courier_(courier), tenants_(tenants) {}

  // Every node is asked, since the Atlas lacks the members that are not yet committed.
  void ask() {
    std::erase_if(heard_,
                  [&](const auto& old) { return !courier_.atlas().find(old.first.second); });
    for_own_shards([&](ShardId shard) {
      for (const Atlas::Node& node : courier_.atlas().nodes()) {
        if (node.facts.id == options_.node()) continue;
        send(node.facts.address_for(shard), shard, PulseRequest{});
      }
    });
  }

  void asked(Address from, ShardId shard, Instant now) override {
    if (const Tenant* tenant = tenants_.find(shard)) send(from, shard, tenant->pulse(now));
  }

  void heard(ShardId shard, const Pulse& pulse, Instant now) override {
    const Atlas::Node* node = courier_.atlas().find(pulse.status.node);
    if (node != nullptr) heard_[{shard, node->facts.id}] = {pulse, node->facts.address, now};
  }

  // With the latest pulse from each node that has ever answered.
  void report(std::vector<ShardView>& views) const {
    views.clear();
    for_own_shards([&](ShardId shard) {
      views.push_back({shard, courier_.atlas()[shard].membership});
      for (auto at = heard_.lower_bound({shard, {}}); at != heard_.end(); ++at) {
        if (at->first.first != shard) break;
        views.back().peers.push_back(at->second);
      }
    });
  }

 private:
  void for_own_shards(const std::function<void(ShardId)>& visit) const {
    for (const ShardId shard : shard_ids(options_.shards())) {
      if (options_.owns(shard)) visit(shard);
    }
  }

  void send(Address to, ShardId shard, const GossipBody& body) {
    courier_.send(to, protocol::Envelope{shard, protocol::GossipMessage{}}, body);
  }

  const WorkerOptions& options_;
  Courier& courier_;
  const Tenants& tenants_;
  std::map<std::pair<ShardId, NodeId>, HeardPulse> heard_;
};

}  // namespace ikada::dataplane
