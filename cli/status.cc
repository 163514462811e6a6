#include "cli/cluster.h"
#include "cli/commands.h"
#include "cli/exit.h"
#include "cli/json.h"
#include "cli/text.h"

namespace ikada::cli {
namespace {

using Row = std::vector<std::string>;

// Before any node can list the members, the settings file is all there is to go by.
std::vector<Member> members_to_show(const Survey& survey, const std::vector<Address>& configured) {
  if (!survey.membership().members.empty()) return survey.membership().members;
  std::vector<Member> members;
  for (const Address address : configured) {
    const protocol::ReplicaStatus* status = survey.at(address);
    members.push_back({status != nullptr ? status->node : NodeId{}, address});
  }
  return members;
}

std::string why_unreachable(const Survey& survey, const Member& member) {
  const protocol::ReplicaStatus* other = survey.at(member.address);
  if (other == nullptr) return "";
  if (other->node == member.id) return "it answers without the data that it had";
  return fmt::format("node {} answers at its address", other->node.value);
}

Row row_of(const Survey& survey, const Member& member) {
  Row row{member.id ? std::to_string(member.id.value) : "?", to_string(member.address),
          std::string(name_of(member.seat))};
  const protocol::ReplicaStatus* status = survey.of(member);
  if (status == nullptr) {
    row.insert(row.end(), {"unreachable", "", "", "", "", why_unreachable(survey, member)});
    return row;
  }
  row.emplace_back(name_of(status->role));
  for (const uint64_t number :
       {status->term.value, status->commit.value, status->applied.value, status->keys}) {
    row.push_back(std::to_string(number));
  }
  row.emplace_back(name_of(status->condition));
  if (!status->detail.empty()) row.back() += ": " + escaped(status->detail);
  return row;
}

void print_status(const Survey& survey, const std::vector<Member>& members) {
  std::vector<Row> rows{
      {"NODE", "ADDRESS", "SEAT", "ROLE", "TERM", "COMMIT", "APPLIED", "KEYS", "CONDITION"}};
  for (const Member& member : members) rows.push_back(row_of(survey, member));
  print_table(rows);
  if (!survey.has_leader()) return;

  const size_t spare = survey.tolerated_failures();
  print_line("\nNode {} leads. The cluster can take {}.", survey.leader().node.value,
             spare == 0 ? "no more failures" : counted(spare, "more failure"));
  if (!survey.settled()) print_line("A change of membership is under way.");
}

}  // namespace

void status(const ClientOptions& options) {
  Cluster cluster(options.settings());
  const Survey survey = cluster.survey();
  const std::vector<Member> members = members_to_show(survey, cluster.admin().configured_nodes());
  options.json ? print_status_json(survey, members) : print_status(survey, members);
  if (!survey.has_leader()) throw Failure(Exit::kUnavailable, survey.why_no_leader());
}

}  // namespace ikada::cli
