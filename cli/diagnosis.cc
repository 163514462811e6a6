#include "cli/diagnosis.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "cli/text.h"

namespace ikada::cli {
namespace {

using namespace protocol;

const FollowerStatus* as_led(const Survey& survey, const Member& member) {
  if (!survey.has_leader()) return nullptr;
  const std::vector<FollowerStatus>& followers = survey.leader().followers;
  const auto found = std::ranges::find(followers, member.id, &FollowerStatus::node);
  return found == followers.end() ? nullptr : &*found;
}

std::string with_detail(std::string_view what, const ReplicaStatus& status) {
  return std::string(what) + (status.detail.empty() ? "" : ": " + escaped(status.detail));
}

std::string describe_condition(const ReplicaStatus& status) {
  switch (status.condition) {
    case Condition::kHealthy:
      break;
    case Condition::kFounding:
      return with_detail("is founding the cluster", status);
    case Condition::kJoining:
      return "waits to be added; run `ikada member add` or `ikada member replace` again";
    case Condition::kRestoring:
      return with_detail("fell behind the log, and is fetching a snapshot", status);
    case Condition::kRepairing:
      return with_detail("is repairing itself from its peers", status) + "; check its disk";
    case Condition::kDiskFull:
      return with_detail("has a full disk", status) + "; add space, or delete keys";
    case Condition::kDiskStalled:
      return with_detail("has a stalled disk", status);
    case Condition::kFailed:
      return with_detail("cannot open its replica", status) + "; run `ikada shard rebalance`";
    case Condition::kEntriesLost:
      return with_detail("cannot replicate", status);
  }
  return "";
}

std::string describe_absence(const Survey& survey, const Member& member) {
  if (const ReplicaStatus* other = survey.at(member.address)) {
    if (other->condition == Condition::kFailed) return describe_condition(*other);
    return other->node == member.id
               ? fmt::format("answers without the data that it had; run `ikada member replace {}`",
                             member.id.value)
               : fmt::format("does not answer, and node {} has its address", other->node.value);
  }
  const FollowerStatus* led = as_led(survey, member);
  return fmt::format("does not answer at {}{}", to_string(member.address),
                     led != nullptr && led->live ? ", although the leader hears from it" : "");
}

std::string problem_of(const Survey& survey, const Member& member) {
  const ReplicaStatus* status = survey.of(member);
  if (status == nullptr) return describe_absence(survey, member);
  if (status->condition != Condition::kHealthy) return describe_condition(*status);
  if (const FollowerStatus* led = as_led(survey, member); led != nullptr && !led->live) {
    return "is up, but the leader does not hear from it; check the network between them";
  }
  const uint64_t behind = entries_behind(survey, member).value_or(0);
  return behind > kFarBehind ? fmt::format("is {} entries behind", behind) : "";
}

std::string failures_text(size_t spare) {
  return spare == 0 ? "no more failures" : counted(spare, "more failure");
}

bool is_complete(const ClusterSurvey& survey) {
  const auto stands = [&](NodeId node) { return survey.is_standing_learner(node); };
  return std::ranges::all_of(survey.layout(), [&, most = survey.replicas()](const Holders& shard) {
    return shard.voters.size() == most && std::ranges::all_of(shard.learners, stands);
  });
}

}  // namespace

// Each of the two gaps is read on one node, so the time between two answers is not taken for lag.
std::optional<uint64_t> entries_behind(const Survey& survey, const Member& member) {
  if (!survey.has_leader()) return std::nullopt;
  const FollowerStatus* led = as_led(survey, member);
  const ReplicaStatus* status = survey.of(member);
  // A new leader knows nothing of a follower's log until that has answered.
  if (led != nullptr && led->match == Index{}) {
    if (status == nullptr) return std::nullopt;
    return entries_between(status->applied, survey.leader().commit);
  }
  return (led != nullptr ? entries_between(led->match, survey.leader().commit) : 0) +
         (status != nullptr ? entries_between(status->applied, status->commit) : 0);
}

std::string summary_of(const Survey& survey, std::string_view whole) {
  if (!survey.has_leader()) return "Unavailable: " + survey.why_no_leader() + ".";
  return fmt::format("Node {} leads term {}. The {} can take {}.", survey.leader().node.value,
                     survey.leader().term.value, whole, failures_text(survey.tolerated_failures()));
}

std::string summary_of(const ClusterSurvey& survey) {
  if (!survey.sharded()) return summary_of(survey.shards().front());
  const size_t count = survey.shards().size();
  if (!survey.has_any_leader()) return "Unavailable: " + survey.why_no_leader() + ".";
  if (const std::vector<ShardId> stopped = survey.leaderless(); !stopped.empty()) {
    return fmt::format("{} of {} shards serve. There is no leader in {}.", count - stopped.size(),
                       count, shards_text(stopped));
  }
  return fmt::format("All {} shards have a leader. The cluster can take {}.", count,
                     failures_text(survey.tolerated_failures()));
}

std::vector<Member> members_of(const Survey& shard, const std::vector<Member>& named) {
  return shard.membership().members.empty() ? named : shard.membership().members;
}

std::vector<std::string> problems_in(const Survey& survey, const std::vector<Member>& members) {
  std::vector<std::string> problems;
  std::set<std::string> versions;
  for (const Member& member : members) {
    if (const std::string problem = problem_of(survey, member); !problem.empty()) {
      problems.push_back(member.id ? fmt::format("Node {} {}.", member.id.value, problem)
                                   : fmt::format("A node {}.", problem));
    }
    if (const ReplicaStatus* status = survey.of(member)) {
      versions.insert(escaped(status->setup.version));
    }
  }
  if (survey.has_leader() && !survey.settled()) {
    problems.emplace_back("A change of membership is under way.");
  }
  if (versions.size() > 1) {
    problems.push_back(fmt::format("The nodes run versions {}.", fmt::join(versions, " and ")));
  }
  return problems;
}

std::vector<std::string> problems_in(const ClusterSurvey& survey,
                                     const std::vector<Member>& named) {
  std::map<std::string, std::vector<ShardId>> shards_by_problem;
  std::vector<std::string> problems;
  for (const Survey& shard : survey.shards()) {
    for (const std::string& problem : problems_in(shard, members_of(shard, named))) {
      if (!shards_by_problem.contains(problem)) problems.push_back(problem);
      shards_by_problem[problem].push_back(shard.id());
    }
  }
  if (!survey.sharded()) return problems;
  for (std::string& problem : problems) {
    const std::vector<ShardId>& shards = shards_by_problem[problem];
    if (shards.size() == survey.shards().size()) continue;
    problem.insert(problem.size() - 1, fmt::format(" ({})", shards_text(shards)));
  }
  if (survey.leaderless().empty() && !is_complete(survey)) {
    problems.emplace_back(
        "A move is unfinished, or a shard lacks a voter; unless a command is at "
        "work, run `ikada shard rebalance`.");
  }
  return problems;
}

std::string status_page_in(const ClusterSurvey& survey) {
  for (const auto& [address, node] : survey.answers()) {
    const Setup* setup = survey.setup_of({node.id, address});
    if (setup == nullptr || setup->management.empty()) continue;
    return fmt::format("Status page, on node {}'s host: http://{}/", node.id.value,
                       escaped(setup->management));
  }
  return "";
}

std::string why_not_ready(const ReplicaStatus& status) {
  constexpr std::array kServing{Condition::kHealthy, Condition::kDiskFull, Condition::kEntriesLost};
  if (!std::ranges::contains(kServing, status.condition)) return describe_condition(status);
  if (status.membership.find(status.node) == nullptr) return "is not a member";
  if (!status.leader) return "knows of no leader";
  const uint64_t unapplied = entries_between(status.applied, status.commit);
  return unapplied > kFarBehind ? fmt::format("has {} entries to apply", unapplied) : "";
}

}  // namespace ikada::cli
