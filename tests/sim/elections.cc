#include "tests/sim/elections.h"

#include <set>

#include "tests/sim/cluster.h"

namespace ikada::sim {
namespace {

struct Trial {
  size_t candidacies;
  Duration failover;
};

std::optional<Trial> run_trial(uint64_t seed, const Timing& timing) {
  dataplane::ReplicaOptions options = small_options();
  options.timing = timing;
  Cluster cluster(seed, 5, options);
  cluster.network.weather = {.min_delay = 100us, .max_delay = 100us};
  for (SimNode& node : cluster.nodes()) node.disk.min_latency = node.disk.max_latency = 100us;
  cluster.start_all();

  std::set<std::pair<Term, NodeId>> candidacies;
  const auto elected = [&] {
    for (const SimNode& node : cluster.nodes()) {
      const Vote vote = node.parts().log.vote();
      if (vote.candidate == node.id()) candidacies.emplace(vote.term, node.id());
    }
    return cluster.leader() != nullptr;
  };
  if (!cluster.run_until(elected, 5s)) return {};

  cluster.run_for(cluster.random.between(100ms, 200ms));
  const Instant death = cluster.timeline.now();
  const Index committed = cluster.safety().committed();
  cluster.leader()->cut_power();
  if (!cluster.run_until([&] { return cluster.safety().committed() > committed; }, 60s)) {
    throw Violation("no leader followed the first");
  }
  return Trial{candidacies.size(), cluster.timeline.now() - death};
}

}  // namespace

Elections hold_elections(Duration election_min, Duration election_max) {
  std::vector<Duration> failovers;
  size_t candidacies = 0;
  for (uint64_t seed = 1; seed <= kElectionTrials; ++seed) {
    const auto trial =
        run_trial(seed, {.election_min = election_min, .election_max = election_max});
    if (!trial) continue;
    candidacies += trial->candidacies;
    failovers.push_back(trial->failover);
  }
  if (failovers.empty()) return {};
  std::ranges::sort(failovers);
  return {failovers.size(),
          static_cast<double>(candidacies) / static_cast<double>(failovers.size()),
          failovers[failovers.size() / 2], failovers.back()};
}

}  // namespace ikada::sim
