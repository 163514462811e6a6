#include "cli/json.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/diagnosis.h"
#include "cli/text.h"

namespace ikada::cli {
namespace {

Json leader_of(const Survey& survey) {
  return survey.has_leader() ? Json(survey.leader().node.value) : Json();
}

Json describe(const Member& member) {
  return {{"node", member.id.value},
          {"address", to_string(member.address)},
          {"seat", name_of(member.seat)}};
}

Json describe(const protocol::ReplicaStatus& status) {
  return {{"role", name_of(status.role)},
          {"term", status.term.value},
          {"commit", status.commit.value},
          {"applied", status.applied.value},
          {"condition", name_of(status.condition)},
          {"detail", status.detail},
          {"log_start", status.log_start.value},
          {"last", status.last.value},
          {"checkpoint", status.checkpoint.value},
          {"keys", status.keys},
          {"dropped_packets", status.counters.dropped_packets},
          {"truncations", status.counters.truncations},
          {"checkpoints", status.counters.checkpoints},
          {"snapshots_installed", status.counters.snapshots_installed},
          {"repairs", status.counters.repairs},
          {"version", status.setup.version},
          {"port", status.setup.port},
          {"driver", status.setup.driver},
          {"cores", status.setup.cores},
          {"management", status.setup.management},
          {"sql", status.setup.sql}};
}

// Scripts can count on the same five fields for every replica.
Json describe_unreachable() {
  return {{"role", "unreachable"}, {"term", nullptr}, {"commit", nullptr}, {"applied", nullptr}};
}

Json describe(const Survey& survey, const std::vector<Member>& members) {
  Json shard{{"id", survey.id().value},
             {"leader", leader_of(survey)},
             {"tolerated_failures", survey.tolerated_failures()},
             {"summary", summary_of(survey, "shard")},
             {"problems", problems_in(survey, members)},
             {"replicas", Json::array()}};
  for (const Member& member : members) {
    const protocol::ReplicaStatus* status = survey.of(member);
    Json replica = describe(member);
    replica.update(status != nullptr ? describe(*status) : describe_unreachable());
    if (const auto behind = entries_behind(survey, member)) replica["behind"] = *behind;
    shard["replicas"].push_back(std::move(replica));
  }
  return shard;
}

Json numbers_of(const std::vector<ShardId>& shards) {
  Json numbers = Json::array();
  for (const ShardId shard : shards) numbers.push_back(shard.value);
  return numbers;
}

}  // namespace

// Only a message or a path can need a replacement: keys and values that would are in hexadecimal.
std::string json_text(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

void print_json(const Json& json) { print_line("{}", json_text(json)); }

void print_findings_json(const std::vector<doctor::Finding>& findings) {
  for (const auto& [verdict, subject, fact, remedy] : findings) {
    Json json{{"verdict", name_of(verdict)}, {"subject", subject}, {"fact", fact}};
    if (!remedy.empty()) json["remedy"] = remedy;
    print_json(json);
  }
}

Json describe_cluster(const ClusterSurvey& survey, const std::vector<Member>& named) {
  Json shards = Json::array();
  for (const Survey& shard : survey.shards()) {
    shards.push_back(describe(shard, members_of(shard, named)));
  }
  return {{"shards", std::move(shards)},
          {"summary", summary_of(survey)},
          {"problems", problems_in(survey, named)}};
}

void print_status_json(const ClusterSurvey& survey, const std::vector<Member>& named) {
  print_json(describe_cluster(survey, named));
}

void print_shards_json(std::span<const Survey> shards) {
  Json all = Json::array();
  for (const Survey& shard : shards) all.push_back(describe(shard, shard.membership().members));
  print_json({{"shards", std::move(all)}});
}

void print_members_json(const ClusterSurvey& survey) {
  Json members = Json::array();
  for (const auto& [member, shards, leads] : survey.nodes()) {
    members.push_back(describe(member));
    members.back().update({{"shards", numbers_of(shards)}, {"leads", numbers_of(leads)}});
  }
  print_json({{"leader", survey.sharded() ? Json() : leader_of(survey.shards().front())},
              {"members", members}});
}

void print_moves_json(const std::vector<Move>& moves) {
  const auto node = [](NodeId id) { return id ? Json(id.value) : Json(); };
  Json all = Json::array();
  for (const auto& [shard, from, to] : moves) {
    all.push_back({{"shard", shard.value}, {"from", node(from)}, {"to", node(to)}});
  }
  print_json({{"moves", std::move(all)}});
}

void print_comparisons_json(const std::vector<Comparison>& by_shard) {
  Json replicas = Json::array();
  for (size_t shard = 0; shard < by_shard.size(); ++shard) {
    for (const auto& [node, digest] : by_shard[shard].digests) {
      Json replica{{"shard", shard}, {"node", node.value}, {"compared", digest.has_value()}};
      if (digest) {
        replica.update({{"index", digest->index.value},
                        {"keys", digest->keys},
                        {"hash", to_hex(digest->hash)}});
      }
      replicas.push_back(std::move(replica));
    }
  }
  print_json({{"differ", std::ranges::any_of(by_shard, &Comparison::differs)},
              {"complete", std::ranges::all_of(by_shard, &Comparison::complete)},
              {"replicas", replicas}});
}

}  // namespace ikada::cli
