#include "cli/members.h"

#include <algorithm>

#include "cli/advice.h"
#include "cli/exit.h"
#include "cli/folders.h"
#include "cli/json.h"
#include "cli/mover.h"
#include "cli/text.h"
#include "client/settings_file.h"

namespace ikada::cli {
namespace {

[[noreturn]] void refuse_stranger(NodeId node) {
  refuse(fmt::format("node {} is not a member; see `ikada member list`", node.value));
}

void print_members(const ClientOptions& options, const ClusterSurvey& survey) {
  if (options.json) return print_members_json(survey);
  Table table{{"NODE", "ADDRESS", "SEAT"}};
  if (survey.sharded()) table.front().insert(table.front().end(), {"SHARDS", "LEADS"});
  for (const auto& [member, shards, leads] : survey.nodes()) {
    table.push_back({std::to_string(member.id.value), to_string(member.address),
                     std::string(name_of(member.seat))});
    if (survey.sharded()) {
      table.back().push_back(std::to_string(shards.size()));
      table.back().push_back(std::to_string(leads.size()));
    } else if (!leads.empty()) {
      table.back().emplace_back("leader");
    }
  }
  print_table(table);
}

// Changing the address only once the node answers there means that a typing mistake cannot cut a
// voter off.
void await_arrival(const ClientOptions& options, Cluster& cluster, const ClusterSurvey::Node& node,
                   Address address) {
  const NodeId id = node.member.id;
  const auto arrived = [&] {
    const Survey survey = cluster.survey(node.shards.front());
    const Member* member = survey.membership().find(id);
    const protocol::ReplicaStatus* status = survey.at(address);
    return member != nullptr && status != nullptr && speaks_for(*status, *member);
  };
  if (arrived()) return;
  notice("Stop node {}, set address = \"{}\" in its node.toml, and start it there. Waiting...",
         id.value, to_string(address));
  if (!repeat_until(options.patient_deadline(), arrived)) {
    throw Failure(Exit::kUnavailable, fmt::format("node {} did not answer at {} in time", id.value,
                                                  to_string(address)));
  }
}

// A node that is silent for a moment must not cost a shard one of its working voters.
void check_no_copy_is_given_up(const ClusterSurvey& survey, const Move& move) {
  const Membership& holders = survey[move.shard].membership();
  const Member* leaving = holders.find(move.from);
  if (move.to || leaving == nullptr || !leaving->votes() || !survey.answers(*leaving)) return;
  for (const ClusterSurvey::Node& other : survey.nodes()) {
    const NodeId id = other.member.id;
    const Member* seat = holders.find(id);
    if ((seat != nullptr && seat->votes()) || survey.is_standing_learner(id)) continue;
    throw Failure(
        Exit::kUnavailable,
        fmt::format("only node {0} could take shard {1} from node {2}, and it does not answer; "
                    "start it, or remove node {0} first",
                    id.value, move.shard.value, move.from.value));
  }
}

}  // namespace

const ClusterSurvey::Node& member_of(const ClusterSurvey& survey, NodeId node) {
  const ClusterSurvey::Node* member = survey.find(node);
  if (member == nullptr) refuse_stranger(node);
  return *member;
}

void check_ever_a_member(const ClusterSurvey& survey, NodeId node) {
  if (node > survey.newest_id()) refuse_stranger(node);
}

ShardId shard_numbered(const ClusterSurvey& survey, size_t number) {
  if (number < survey.shards().size()) return survey.shards()[number].id();
  refuse(fmt::format("there is no shard {}: the cluster has {}, numbered from 0", number,
                     counted(survey.shards().size(), "shard")));
}

const Member* member_at(const ClusterSurvey& survey, Address address, NodeId except) {
  for (const ClusterSurvey::Node& node : survey.nodes()) {
    if (node.member.address == address && node.member.id != except) return &node.member;
  }
  return nullptr;
}

void refuse_taken_address(const Member& owner) {
  refuse(
      fmt::format("{0} is the address of node {1}; if that node is lost, use `ikada member "
                  "replace {1}`",
                  to_string(owner.address), owner.id.value));
}

void fail_as_silent(NodeId node) {
  throw Failure(Exit::kUnavailable, fmt::format("node {} does not answer", node.value));
}

std::vector<Move> plan_for(const ClusterSurvey& survey, const NodeSet& takers, size_t voters) {
  std::vector<Move> moves;
  Layout layout = survey.layout();
  for (const Survey& shard : survey.shards()) {
    Holders& holders = layout[shard.id().value];
    for (const auto& [address, status] : shard.answers()) {
      if (status.condition != protocol::Condition::kFailed) continue;
      if (holders.voters.erase(status.node) + holders.learners.erase(status.node) == 0) continue;
      moves.push_back({shard.id(), status.node, {}});
    }
    std::erase_if(holders.learners, [&](NodeId node) {
      return survey.is_standing_learner(node) && !takers.contains(node);
    });
  }
  std::ranges::copy(plan_rebalance(layout, takers, voters), std::back_inserter(moves));
  return moves;
}

void report_members(const ClientOptions& options, Cluster& cluster) {
  const ClusterSurvey survey = cluster.survey_all();
  print_members(options, survey);
  flush_output();
  if (survey.nodes().empty()) return;

  const auto voters = [](const Holders& shard) { return shard.voters.size(); };
  const size_t fewest = voters(std::ranges::min(survey.layout(), {}, voters));
  advise_on_voters(fewest);
  if (fewest < survey.replicas()) {
    notice("Note: some shards have {} voters, and others {}. `ikada shard rebalance` evens that.",
           fewest, survey.replicas());
  }
  const std::vector<Address> addresses = survey.addresses();
  if (!std::ranges::is_permutation(addresses, cluster.configured_nodes())) {
    notice(
        "Clients find the cluster while any node in their settings is a member. Update "
        "client.toml and admin.toml:\n\n  {}",
        nodes_line(addresses));
  }
}

void list_members(const ClientOptions& options) {
  print_members(options, Cluster(options.settings()).survey_all_with_any_leader());
}

void remove_member(const ClientOptions& options, NodeId node) {
  Cluster cluster(options.admin_settings());
  const ClusterSurvey survey = cluster.survey_all_with_leaders();
  check_ever_a_member(survey, node);
  NodeSet takers = survey.takers();
  takers.merge(survey.spare_nodes());
  const std::vector<Move> moves = plan_drain(survey.layout(), node, takers);
  for (const Move& move : moves) check_no_copy_is_given_up(survey, move);
  Mover(cluster, survey, options.patient_deadline()).carry_out(moves);
  // An earlier run may have left a shard between the two steps of its change.
  for (const Survey& shard : survey.shards()) {
    if (!shard.settled()) cluster.change_members(shard.id(), [](std::vector<Member>&) {});
  }
  notice("Node {} is no longer a member. It can be stopped, and its folder deleted.", node.value);
  report_members(options, cluster);
}

void move_member(const ClientOptions& options, NodeId node, const std::string& address) {
  const Address target = client::node_address({address, "ADDRESS"});
  Cluster cluster(options.admin_settings());
  cluster.watch(target);
  const ClusterSurvey survey = cluster.survey_all_with_leaders();
  if (const Member* owner = member_at(survey, target, node)) refuse_taken_address(*owner);

  const ClusterSurvey::Node& mover = member_of(survey, node);
  await_arrival(options, cluster, mover, target);
  for (const ShardId shard : mover.shards) {
    cluster.change_members(shard, [&](std::vector<Member>& members) {
      for (Member& member : members) {
        if (member.id == node) member.address = target;
      }
    });
  }
  report_members(options, cluster);
}

void transfer_leadership(const ClientOptions& options, NodeId node, std::optional<size_t> only) {
  Cluster cluster(options.admin_settings());
  const ClusterSurvey before = cluster.survey_all_with_any_leader();
  const auto& [member, held, leads] = member_of(before, node);
  std::vector<ShardId> shards = only ? std::vector{shard_numbered(before, *only)} : held;
  std::erase_if(shards, [&](ShardId shard) { return !before[shard].membership().is_voter(node); });
  if (shards.empty()) {
    refuse(fmt::format("node {} {} and cannot lead", node.value,
                       member.votes() ? "has no vote in that shard" : "is a learner"));
  }
  // The leader takes no writes while it hands over, so it is not asked to try in vain.
  if (!before.answers(member) && !cluster.survey_all().answers(member)) fail_as_silent(node);
  for (const ShardId shard : shards) cluster.transfer_leadership(shard, node);
  print_members(options, cluster.survey_all());
}

}  // namespace ikada::cli
