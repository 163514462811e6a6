#include <fmt/format.h>

#include "cli/cluster.h"
#include "cli/commands.h"
#include "cli/diagnosis.h"
#include "cli/exit.h"
#include "cli/json.h"
#include "cli/text.h"

namespace ikada::cli {
namespace {

using Row = Table::value_type;

std::string text_of(std::optional<uint64_t> count) { return count ? std::to_string(*count) : "-"; }

std::string role_of(const Member& member, const protocol::ReplicaStatus& status) {
  std::string role(name_of(status.role));
  if (member.seat == Seat::kVoter) return role;
  return member.seat == Seat::kLearner ? "learner"
                                       : fmt::format("{}/{}", role, name_of(member.seat));
}

// The columns that say which node it is and how it is set up, and then `rest`.
Row row_of(const ClusterSurvey& survey, const Member& node, const Row& rest) {
  Row row{node.id ? std::to_string(node.id.value) : "?", to_string(node.address), "-", "-", "-"};
  if (const protocol::Setup* setup = survey.setup_of(node)) {
    row = {row[0], row[1], escaped(setup->port), escaped(setup->driver),
           setup->cores.empty() ? "shared" : escaped(setup->cores)};
  }
  row.insert(row.end(), rest.begin(), rest.end());
  return row;
}

Row only_replica_of(const ClusterSurvey& survey, const Member& node) {
  const Survey& shard = survey.shards().front();
  const Member* listed = shard.membership().find(node.id);
  const Member& member = listed != nullptr ? *listed : node;
  const std::string behind = text_of(entries_behind(shard, member));
  const protocol::ReplicaStatus* status = shard.of(member);
  if (status == nullptr) {
    return {"-", "-", behind, "-",
            listed == nullptr && survey.answers(node) ? "idle" : "unreachable"};
  }
  return {role_of(member, *status), std::to_string(status->applied.value), behind,
          std::to_string(status->keys), std::string(name_of(status->condition))};
}

// Such as "healthy", or "2 restoring" if the node's other replicas are healthy.
std::string conditions_text(std::map<std::string_view, size_t> counts) {
  if (counts.size() == 1) return std::string(counts.begin()->first);
  counts.erase(name_of(protocol::Condition::kHealthy));
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [name, count] : counts) parts.push_back(fmt::format("{} {}", count, name));
  return fmt::format("{}", fmt::join(parts, ", "));
}

Row replicas_of(const ClusterSurvey& survey, const Member& node) {
  size_t shards = 0;
  size_t leads = 0;
  std::optional<uint64_t> behind;
  std::optional<uint64_t> keys;
  std::map<std::string_view, size_t> conditions;
  for (const Survey& shard : survey.shards()) {
    const Member* member = shard.membership().find(node.id);
    if (member == nullptr) continue;
    const protocol::ReplicaStatus* status = shard.of(*member);
    ++shards;
    ++conditions[status != nullptr ? name_of(status->condition) : "unreachable"];
    behind = std::max(behind, entries_behind(shard, *member));
    if (status != nullptr) keys = keys.value_or(0) + status->keys;
    if (shard.has_leader() && shard.leader().node == node.id) ++leads;
  }
  if (conditions.empty()) conditions[survey.answers(node) ? "idle" : "unreachable"] = 1;
  return {std::to_string(shards), std::to_string(leads), text_of(behind), text_of(keys),
          conditions_text(conditions)};
}

std::vector<Member> nodes_to_show(const ClusterSurvey& survey, const std::vector<Member>& named) {
  if (survey.nodes().empty()) return named;
  std::vector<Member> nodes;
  for (const ClusterSurvey::Node& node : survey.nodes()) nodes.push_back(node.member);
  for (const Member& node : survey.idle_nodes()) {
    if (survey.sharded() || survey.spare_nodes().contains(node.id)) nodes.push_back(node);
  }
  std::ranges::sort(nodes, {}, &Member::id);
  return nodes;
}

void print_status(const ClusterSurvey& survey, const std::vector<Member>& named) {
  Table table{{"NODE", "ADDRESS", "PORT", "DRIVER", "CORES", survey.sharded() ? "SHARDS" : "ROLE",
               survey.sharded() ? "LEADS" : "APPLIED", "BEHIND", "KEYS", "CONDITION"}};
  for (const Member& node : nodes_to_show(survey, named)) {
    table.push_back(
        row_of(survey, node,
               survey.sharded() ? replicas_of(survey, node) : only_replica_of(survey, node)));
  }
  print_table(table);
  print_line("");
  // Without any leader, the command's failure says so.
  if (survey.has_any_leader()) print_line("{}", summary_of(survey));
  for (const std::string& problem : problems_in(survey, named)) print_line("! {}", problem);
  if (const std::string page = status_page_in(survey); !page.empty()) print_line("{}", page);
}

}  // namespace

void status(const ClientOptions& options) {
  Cluster cluster(options.settings());
  const ClusterSurvey survey = cluster.survey_all();
  // Before any node can list the members, the settings file is all there is to go by.
  std::vector<Member> named;
  for (const Address address : cluster.configured_nodes()) {
    const auto answer = survey.answers().find(address);
    named.push_back({answer != survey.answers().end() ? answer->second.id : NodeId{}, address});
  }
  options.json ? print_status_json(survey, named) : print_status(survey, named);
  if (!survey.leaderless().empty()) throw Failure(Exit::kUnavailable, survey.why_no_leader());
}

}  // namespace ikada::cli
