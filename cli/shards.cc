// `shard list`, `shard move` and `shard rebalance`.

#include <fmt/format.h>

#include "cli/diagnosis.h"
#include "cli/exit.h"
#include "cli/json.h"
#include "cli/members.h"
#include "cli/mover.h"
#include "cli/text.h"
#include "protocol/sharding.h"

namespace ikada::cli {
namespace {

std::string holders_text(const Survey& shard) {
  std::vector<std::string> words;
  for (const Member& member : shard.membership().members) {
    std::string& word = words.emplace_back(std::to_string(member.id.value));
    if (shard.of(member) == nullptr) {
      word += "(unreachable)";
    } else if (member.seat != Seat::kVoter) {
      word += fmt::format("({})", name_of(member.seat));
    }
  }
  return words.empty() ? "unknown" : fmt::format("{}", fmt::join(words, " "));
}

void print_shards(const ClientOptions& options, std::span<const Survey> shards) {
  if (options.json) return print_shards_json(shards);
  Table table{{"SHARD", "LEADER", "TERM", "KEYS", "SPARE", "REPLICAS"}};
  for (const Survey& shard : shards) {
    const auto of_leader = [&](auto field) {
      return shard.has_leader() ? std::to_string(field(shard.leader())) : "-";
    };
    table.push_back({std::to_string(shard.id().value),
                     of_leader([](const auto& leader) { return leader.node.value; }),
                     of_leader([](const auto& leader) { return leader.term.value; }),
                     of_leader([](const auto& leader) { return leader.keys; }),
                     std::to_string(shard.tolerated_failures()), holders_text(shard)});
  }
  print_table(table);
}

void check_can_take(const ClusterSurvey& survey, NodeId node) {
  if (std::ranges::contains(survey.idle_nodes(), node, &Member::id)) return;
  if (!survey.answers(member_of(survey, node).member)) fail_as_silent(node);
}

size_t voters_wanted(const ClusterSurvey& survey, std::optional<size_t> asked) {
  if (!asked) return survey.replicas();
  if (*asked > survey.takers().size()) {
    refuse(fmt::format("{} need as many nodes, and {} are up; see `ikada member add`",
                       counted(*asked, "replica"), survey.takers().size()));
  }
  return *asked;
}

void print_plan(const ClientOptions& options, const std::vector<Move>& moves) {
  if (options.json) return print_moves_json(moves);
  for (const Move& move : moves) print_line("Shard {}: {}.", move.shard.value, describe(move));
}

}  // namespace

void list_shards(const ClientOptions& options, const std::optional<std::string>& key) {
  const ClusterSurvey survey = Cluster(options.settings()).survey_all();
  if (survey.answers().empty()) throw Failure(Exit::kUnavailable, survey.why_no_leader());
  std::span<const Survey> shards = survey.shards();
  if (key) shards = shards.subspan(protocol::shard_of(*key, shards.size()).value, 1);
  print_shards(options, shards);
  if (!std::ranges::all_of(shards, &Survey::has_leader)) {
    throw Failure(Exit::kUnavailable, survey.why_no_leader());
  }
}

void move_shard(const ClientOptions& options, size_t number, NodeId from, NodeId to) {
  if (from == to) refuse("a replica moves from one node to another");
  Cluster cluster(options.admin_settings());
  const ClusterSurvey survey = cluster.survey_all_with_any_leader();
  const ShardId shard = shard_numbered(survey, number);
  const Membership membership = cluster.survey_with_leader(shard).membership().settled();
  // A repeat finds the vote moved already.
  if (membership.is_voter(from) == membership.is_voter(to)) {
    refuse(membership.is_voter(to)
               ? fmt::format("node {} has a replica of shard {} already", to.value, number)
               : fmt::format("node {} has no vote in shard {}; see `ikada shard list`", from.value,
                             number));
  }
  check_ever_a_member(survey, from);
  check_can_take(survey, to);
  Mover(cluster, survey, options.patient_deadline()).carry_out({{shard, from, to}});
  print_shards(options, std::array{cluster.survey(shard)});
}

void rebalance(const ClientOptions& options, std::optional<size_t> replicas, bool dry_run) {
  Cluster cluster(options.admin_settings());
  const ClusterSurvey survey = cluster.survey_all_with_leaders();
  const std::vector<Move> moves =
      plan_for(survey, survey.takers(), voters_wanted(survey, replicas));
  for (const ClusterSurvey::Node& node : survey.nodes()) {
    if (survey.answers(node.member)) continue;
    notice("Note: node {0} does not answer. If it is lost, run `ikada member remove {0}`.",
           node.member.id.value);
  }
  if (moves.empty()) notice("The replicas are spread evenly already.");
  if (dry_run) return print_plan(options, moves);
  Mover(cluster, survey, options.patient_deadline()).carry_out(moves);
  report_members(options, cluster);
}

}  // namespace ikada::cli
