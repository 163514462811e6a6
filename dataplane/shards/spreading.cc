#include "dataplane/shards/spreading.h"

#include <map>
#include <optional>
#include <utility>

namespace ikada::dataplane {
namespace {

struct Handover {
  size_t shard;
  NodeId to;
};

class Plan {
 public:
  explicit Plan(const std::vector<Leadership>& shards) : shards_(shards) {
    leaders_.reserve(shards.size());
    for (const Leadership& shard : shards) {
      leaders_.push_back(shard.leader);
      ++counts_[shard.leader];
    }
  }

  std::vector<NodeId> make() {
    bool any = false;
    for (; const auto best = best_handover(); any = true) carry_out(*best);
    // The rest of a relay is left to later plans. Otherwise it could go on, back and forth, while
    // its first step keeps failing.
    if (const auto first = any ? std::nullopt : start_of_shortest_relay()) carry_out(*first);
    return leaders_;
  }

 private:
  void carry_out(Handover handover) {
    --counts_[std::exchange(leaders_[handover.shard], handover.to)];
    ++counts_[handover.to];
  }

  // Across the widest gap, of two or more.
  std::optional<Handover> best_handover() {
    std::optional<Handover> best;
    int widest = 1;
    for (size_t shard = 0; shard < shards_.size(); ++shard) {
      for (const NodeId to : shards_[shard].candidates) {
        const int gap = counts_[leaders_[shard]] - counts_[to];
        if (gap > widest) widest = gap, best = {shard, to};
      }
    }
    return best;
  }

  // A node may share no shard with one that leads two fewer, but reach it through others.
  std::optional<Handover> start_of_shortest_relay() {
    struct Relay {
      int count;  // at its start
      NodeId end;
      std::optional<Handover> first;
    };
    std::vector<Relay> relays;
    std::map<NodeId, int> reached_from = counts_;
    relays.reserve(counts_.size());
    for (const auto& [node, count] : counts_) relays.push_back({count, node});
    for (size_t next = 0; next < relays.size(); ++next) {
      const Relay relay = relays[next];
      for (size_t shard = 0; shard < shards_.size(); ++shard) {
        if (leaders_[shard] != relay.end) continue;
        for (const NodeId to : shards_[shard].candidates) {
          if (reached_from[to] >= relay.count) continue;
          reached_from[to] = relay.count;
          const Handover first = relay.first.value_or(Handover{shard, to});
          if (counts_[to] + 2 <= relay.count) return first;
          relays.push_back({relay.count, to, first});
        }
      }
    }
    return {};
  }

  const std::vector<Leadership>& shards_;
  std::vector<NodeId> leaders_;
  std::map<NodeId, int> counts_;
};

}  // namespace

std::vector<NodeId> spread_leaders(const std::vector<Leadership>& shards) {
  return Plan(shards).make();
}

}  // namespace ikada::dataplane
