#include "cli/members.h"

#include <algorithm>

#include "cli/advice.h"
#include "cli/exit.h"
#include "cli/folders.h"
#include "cli/json.h"
#include "cli/text.h"
#include "client/settings_file.h"

namespace ikada::cli {
namespace {

[[noreturn]] void refuse_stranger(NodeId node) {
  refuse(fmt::format("node {} is not a member; see `ikada member list`", node.value));
}

void print_members(const ClientOptions& options, const Survey& survey) {
  if (options.json) return print_members_json(survey);
  std::vector<std::vector<std::string>> rows{{"NODE", "ADDRESS", "SEAT"}};
  for (const Member& member : survey.membership().members) {
    const bool leads = survey.has_leader() && survey.leader().node == member.id;
    rows.push_back({std::to_string(member.id.value), to_string(member.address),
                    std::string(name_of(member.seat)), leads ? "leader" : ""});
  }
  print_table(rows);
}

// Changing the address only once the node answers there means that a typing mistake cannot cut a
// voter off.
void await_arrival(const ClientOptions& options, Cluster& cluster, const Member& member,
                   Address address) {
  const auto arrived = [&](const Survey& survey) {
    return survey.at(address) != nullptr && speaks_for(*survey.at(address), member);
  };
  if (arrived(cluster.survey())) return;
  notice("Stop node {}, set address = \"{}\" in its node.toml, and start it there. Waiting...",
         member.id.value, to_string(address));
  if (!cluster.await(options.patient_deadline(), arrived)) {
    throw Failure(Exit::kUnavailable, fmt::format("node {} did not answer at {} in time",
                                                  member.id.value, to_string(address)));
  }
}

}  // namespace

const Member& member_of(const Survey& survey, NodeId node) {
  const Member* member = survey.membership().find(node);
  if (member == nullptr) refuse_stranger(node);
  return *member;
}

void check_ever_a_member(const Survey& survey, NodeId node) {
  if (node > survey.membership().newest_id) refuse_stranger(node);
}

const Member* member_at(const Survey& survey, Address address, NodeId except) {
  for (const Member& member : survey.membership().members) {
    if (member.address == address && member.id != except) return &member;
  }
  return nullptr;
}

void refuse_taken_address(const Member& owner) {
  refuse(
      fmt::format("{0} is the address of node {1}; if that node is lost, use `ikada member "
                  "replace {1}`",
                  to_string(owner.address), owner.id.value));
}

void report_members(const ClientOptions& options, Cluster& cluster) {
  const Survey survey = cluster.survey();
  print_members(options, survey);
  flush_output();

  const std::vector<Member>& members = survey.membership().members;
  if (members.empty()) return;
  advise_on_voters(std::ranges::count_if(members, &Member::votes));
  std::vector<Address> addresses(members.size());
  std::ranges::transform(members, addresses.begin(), &Member::address);
  if (!std::ranges::is_permutation(addresses, cluster.admin().configured_nodes())) {
    notice(
        "Clients find the cluster while any node in their settings is a member. Update "
        "client.toml and admin.toml:\n\n  {}",
        nodes_line(addresses));
  }
}

void list_members(const ClientOptions& options) {
  print_members(options, Cluster(options.settings()).survey_with_leader());
}

void remove_member(const ClientOptions& options, NodeId node) {
  Cluster cluster(options.admin_settings());
  check_ever_a_member(cluster.survey_with_leader(), node);
  cluster.change_members([&](std::vector<Member>& members) {
    std::erase_if(members, [&](const Member& member) { return member.id == node; });
  });
  notice("Node {} is no longer a member. It can be stopped, and its folder deleted.", node.value);
  report_members(options, cluster);
}

void move_member(const ClientOptions& options, NodeId node, const std::string& address) {
  const Address target = client::node_address({address, "ADDRESS"});
  Cluster cluster(options.admin_settings());
  cluster.watch(target);
  const Survey survey = cluster.survey_with_leader();
  if (const Member* owner = member_at(survey, target, node)) refuse_taken_address(*owner);

  await_arrival(options, cluster, member_of(survey, node), target);
  cluster.change_members([&](std::vector<Member>& members) {
    for (Member& member : members) {
      if (member.id == node) member.address = target;
    }
  });
  report_members(options, cluster);
}

void transfer_leadership(const ClientOptions& options, NodeId node) {
  Cluster cluster(options.admin_settings());
  const Survey before = cluster.survey_with_leader();
  const Member& member = member_of(before, node);
  if (!member.votes()) refuse(fmt::format("node {} is a learner and cannot lead", node.value));
  // The leader takes no writes while it hands over, so it is not asked to try in vain.
  if (before.of(member) == nullptr && cluster.survey().of(member) == nullptr) {
    throw Failure(Exit::kUnavailable, fmt::format("node {} does not answer", node.value));
  }
  cluster.change([&](const Survey& survey) { return survey.leader().node == node; },
                 [&](const Survey& survey) {
                   return cluster.admin().transfer_leadership(survey.leader_address(),
                                                              survey.leader().term, node,
                                                              Cluster::kAnswerPatience);
                 });
  print_members(options, cluster.survey());
}

}  // namespace ikada::cli
