#include "cli/cluster.h"
#include "cli/commands.h"
#include "cli/diagnosis.h"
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

std::string role_of(const Member& member, const protocol::ReplicaStatus& status) {
  std::string role(name_of(status.role));
  if (member.seat == Seat::kVoter) return role;
  return member.seat == Seat::kLearner ? "learner"
                                       : fmt::format("{}/{}", role, name_of(member.seat));
}

Row row_of(const Survey& survey, const Member& member) {
  const std::string id = member.id ? std::to_string(member.id.value) : "?";
  const std::optional<uint64_t> entries = entries_behind(survey, member);
  const std::string behind = entries ? std::to_string(*entries) : "-";
  const protocol::ReplicaStatus* status = survey.of(member);
  if (status == nullptr) {
    return {id, to_string(member.address), "-", "-", "-", "-", "-", behind, "-", "unreachable"};
  }
  return {id,
          to_string(member.address),
          escaped(status->setup.port),
          escaped(status->setup.driver),
          status->setup.cores.empty() ? "shared" : escaped(status->setup.cores),
          role_of(member, *status),
          std::to_string(status->applied.value),
          behind,
          std::to_string(status->keys),
          std::string(name_of(status->condition))};
}

void print_status(const Survey& survey, const std::vector<Member>& members) {
  std::vector<Row> rows{{"NODE", "ADDRESS", "PORT", "DRIVER", "CORES", "ROLE", "APPLIED", "BEHIND",
                         "KEYS", "CONDITION"}};
  for (const Member& member : members) rows.push_back(row_of(survey, member));
  print_table(rows);
  print_line("");
  // Without a leader, the command's failure says so.
  if (survey.has_leader()) print_line("{}", summary_of(survey));
  for (const std::string& problem : problems_in(survey, members)) print_line("! {}", problem);
  if (const std::string page = status_page_in(survey); !page.empty()) print_line("{}", page);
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
