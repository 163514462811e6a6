#pragma once

// What a Survey comes to, in the words of both `ikada status` and the status page.

#include <algorithm>
#include <string>
#include <vector>

#include "cli/cluster_survey.h"

namespace ikada::cli {

// More entries than a replica that keeps up with a saturated leader is ever behind.
constexpr uint64_t kFarBehind = 100'000;

// Zero if `to` comes first.
inline uint64_t entries_between(Index from, Index to) { return to - std::min(from, to); }

// Committed entries that the member has yet to store or apply. Nothing if that is not known.
std::optional<uint64_t> entries_behind(const Survey& survey, const Member& member);

// Who leads, and how many more failures `whole` can take.
std::string summary_of(const Survey& survey, std::string_view whole = "cluster");
std::string summary_of(const ClusterSurvey& survey);

// A sentence for each thing that is wrong with `members`, with what to do if that is known.
std::vector<std::string> problems_in(const Survey& survey, const std::vector<Member>& members);

// The same for every shard, with each sentence once. `named` stand in for members that are unknown.
std::vector<std::string> problems_in(const ClusterSurvey& survey, const std::vector<Member>& named);

// The shard's members, or `named` if no node could list them.
std::vector<Member> members_of(const Survey& shard, const std::vector<Member>& named);

// A line that leads to one node's status page. Empty if no node that answers serves one.
std::string status_page_in(const ClusterSurvey& survey);

// Why a replica should not be sent requests. Empty if it should.
std::string why_not_ready(const protocol::ReplicaStatus& status);

}  // namespace ikada::cli
