#include "cli/monitor/overview.h"

#include <nlohmann/json.hpp>

#include "cli/diagnosis.h"
#include "cli/json.h"
#include "cli/text.h"

namespace ikada::monitor {
namespace {

using namespace dataplane;
using cli::Json;

Json describe_load(const Pulse& pulse) {
  return {{"clock_us", Duration(pulse.clock_ns) / 1us},
          {"writes", pulse.write_operations},
          {"reads", pulse.read_operations},
          {"write_latency", pulse.write_latency.counts},
          {"read_latency", pulse.read_latency.counts}};
}

using Pulses = std::map<Address, const Pulse*>;

Pulses pulses_of(const NodeSettings& settings, const NodeReport& report, const ShardView& view) {
  Pulses pulses;
  for (const HeardPulse& peer : view.peers) pulses[peer.from] = &peer.pulse;
  const auto own = std::ranges::find(report.shards, view.shard, &ShardReport::shard);
  if (own != report.shards.end()) pulses[settings.address] = &own->own;
  return pulses;
}

Json describe(const NodeSettings& settings, const NodeReport& report) {
  std::vector<Pulses> pulses;
  std::vector<cli::Survey> shards;
  for (const ShardView& view : report.views) {
    cli::Survey::Answers answers;
    for (const auto& [address, pulse] : pulses.emplace_back(pulses_of(settings, report, view))) {
      answers[address] = pulse->status;
    }
    shards.emplace_back(std::move(answers), view.shard, view.membership);
  }
  const std::vector<Member> alone{{settings.id, settings.address, {}, Seat::kLearner}};
  const cli::ClusterSurvey survey(shards, {{settings.address, {settings.id, settings.address}}});
  Json json = cli::describe_cluster(survey, alone);
  for (size_t n = 0; n < shards.size(); ++n) {
    const std::vector<Member> members = cli::members_of(shards[n], alone);
    for (size_t i = 0; i < members.size(); ++i) {
      if (shards[n].of(members[i]) == nullptr) continue;
      json["shards"][n]["replicas"][i]["load"] = describe_load(*pulses[n].at(members[i].address));
    }
  }
  return json;
}

}  // namespace

std::string overview_json(const NodeSettings& settings, const NodeReport& report) {
  Json json{{"cluster", cli::to_hex(settings.cluster.value)}, {"node", settings.id.value}};
  for (size_t bucket = 0; bucket + 1 < TimeHistogram::kBuckets; ++bucket) {
    json["latency_bounds_us"].push_back(Duration(TimeHistogram::bound(bucket)) / 1us);
  }
  json.update(describe(settings, report));
  return cli::json_text(json);
}

}  // namespace ikada::monitor
