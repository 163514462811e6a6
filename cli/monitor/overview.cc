#include "cli/monitor/overview.h"

#include <nlohmann/json.hpp>

#include "cli/diagnosis.h"
#include "cli/status_json.h"
#include "cli/text.h"

namespace ikada::monitor {
namespace {

using namespace dataplane;
using Json = nlohmann::ordered_json;

Json describe_load(const Pulse& pulse) {
  return {{"clock_us", Duration(pulse.clock_ns) / 1us},
          {"writes", pulse.write_operations},
          {"reads", pulse.read_operations},
          {"write_latency", pulse.write_latency.counts},
          {"read_latency", pulse.read_latency.counts}};
}

Json describe(const NodeSettings& settings, const ShardReport& shard) {
  std::map<NodeId, const Pulse*> pulses{{settings.id, &shard.own}};
  for (const HeardPulse& peer : shard.peers) pulses[peer.pulse.status.node] = &peer.pulse;

  // Peers are reached by id, so each is taken to be where the cluster lists it.
  const auto survey_by = [&](const Membership& membership) {
    cli::Survey::Answers answers;
    for (const auto& [node, pulse] : pulses) {
      const Member* member = membership.find(node);
      if (member != nullptr) answers[member->address] = pulse->status;
    }
    answers.try_emplace(settings.address, shard.own.status);
    return cli::Survey(std::move(answers));
  };
  const cli::Survey survey = survey_by(survey_by(shard.own.status.membership).membership());

  std::vector<Member> members = survey.membership().members;
  if (members.empty()) members.push_back({settings.id, settings.address, {}, Seat::kLearner});
  Json json = cli::describe_shard(shard.shard, survey, members);
  for (size_t i = 0; i < members.size(); ++i) {
    if (survey.of(members[i]) == nullptr) continue;
    json["replicas"][i]["load"] = describe_load(*pulses.at(members[i].id));
  }
  return json;
}

}  // namespace

std::string overview_json(const NodeSettings& settings, const NodeReport& report) {
  Json json{{"cluster", cli::to_hex(settings.cluster.value)}, {"node", settings.id.value}};
  for (size_t bucket = 0; bucket + 1 < TimeHistogram::kBuckets; ++bucket) {
    json["latency_bounds_us"].push_back(Duration(TimeHistogram::bound(bucket)) / 1us);
  }
  for (const ShardReport& shard : report.shards)
    json["shards"].push_back(describe(settings, shard));
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace ikada::monitor
