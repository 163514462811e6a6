#include "cli/json.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/diagnosis.h"
#include "cli/status_json.h"
#include "cli/text.h"

namespace ikada::cli {
namespace {

using Json = nlohmann::ordered_json;

// Keys and values are valid UTF-8 by now. Only a message can need a replacement.
void print(const Json& json) {
  print_line("{}", json.dump(-1, ' ', false, Json::error_handler_t::replace));
}

bool is_utf8(const Json& text) {
  const auto is_ascii = [](unsigned char byte) { return byte < 0x80; };
  if (std::ranges::all_of(text.get_ref<const std::string&>(), is_ascii)) return true;
  return text.dump(-1, ' ', false, Json::error_handler_t::replace) ==
         text.dump(-1, ' ', false, Json::error_handler_t::ignore);
}

// JSON has no way to hold other bytes than UTF-8, so those get a field of another name.
void set_bytes(Json& object, const std::string& name, std::string_view bytes) {
  if (Json text = bytes; is_utf8(text)) {
    object[name] = std::move(text);
  } else {
    const std::vector<unsigned char> codes(bytes.begin(), bytes.end());
    object[name + "_hex"] = fmt::format("{:02x}", fmt::join(codes, ""));
  }
}

Json describe(std::string_view key, std::string_view value) {
  Json json;
  set_bytes(json, "key", key);
  set_bytes(json, "value", value);
  return json;
}

Json describe(StepKind kind, const BasicStep<std::string>& step) {
  Json json{{"op", kStepNames[static_cast<size_t>(kind)]}};
  if (kind == StepKind::kGet || kind == StepKind::kDel) json["found"] = step.found;
  if (kind == StepKind::kAdd) json["value"] = step.sum;
  if (kind == StepKind::kGet && step.found) {
    set_bytes(json, "value", step.value);
    json["version"] = step.version;
  }
  return json;
}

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

void print_write_json(uint64_t version, std::optional<int64_t> sum) {
  Json json{{"version", version}};
  if (sum) json["value"] = *sum;
  print(json);
}

void print_row_json(const BasicRow<std::string_view>& row) {
  Json json = describe(row.key, row.value);
  json["version"] = row.version;
  print(json);
}

void print_pair_json(std::string_view key, std::string_view value) { print(describe(key, value)); }

void print_txn_json(const Result& result, const std::vector<StepKind>& branch) {
  Json steps = Json::array();
  for (size_t i = 0; i < std::min(branch.size(), result.steps.size()); ++i) {
    steps.push_back(describe(branch[i], result.steps[i]));
  }
  print({{"succeeded", result.ok()}, {"version", result.version}, {"steps", std::move(steps)}});
}

void print_findings_json(const std::vector<doctor::Finding>& findings) {
  for (const auto& [verdict, subject, fact, remedy] : findings) {
    Json json{{"verdict", name_of(verdict)}, {"subject", subject}, {"fact", fact}};
    if (!remedy.empty()) json["remedy"] = remedy;
    print(json);
  }
}

void print_load_json(uint64_t rows) { print({{"rows", rows}}); }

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
  print(describe_cluster(survey, named));
}

void print_shards_json(std::span<const Survey> shards) {
  Json all = Json::array();
  for (const Survey& shard : shards) all.push_back(describe(shard, shard.membership().members));
  print({{"shards", std::move(all)}});
}

void print_members_json(const ClusterSurvey& survey) {
  Json members = Json::array();
  for (const auto& [member, shards, leads] : survey.nodes()) {
    members.push_back(describe(member));
    members.back().update({{"shards", numbers_of(shards)}, {"leads", numbers_of(leads)}});
  }
  print({{"leader", survey.sharded() ? Json() : leader_of(survey.shards().front())},
         {"members", members}});
}

void print_moves_json(const std::vector<Move>& moves) {
  const auto node = [](NodeId id) { return id ? Json(id.value) : Json(); };
  Json all = Json::array();
  for (const auto& [shard, from, to] : moves) {
    all.push_back({{"shard", shard.value}, {"from", node(from)}, {"to", node(to)}});
  }
  print({{"moves", std::move(all)}});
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
  print({{"differ", std::ranges::any_of(by_shard, &Comparison::differs)},
         {"complete", std::ranges::all_of(by_shard, &Comparison::complete)},
         {"replicas", replicas}});
}

}  // namespace ikada::cli
