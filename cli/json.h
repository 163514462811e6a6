#pragma once

// What --json prints about a cluster or a machine: one object a line, on standard output.

#include <nlohmann/json_fwd.hpp>
#include <span>

#include "cli/cluster_survey.h"
#include "cli/comparison.h"
#include "cli/doctor/examination.h"

namespace ikada::cli {

using Json = nlohmann::ordered_json;

std::string json_text(const Json& json);
void print_json(const Json& json);

// For `ikada status --json` and the status page alike. `named` stand in for unknown members.
Json describe_cluster(const ClusterSurvey& survey, const std::vector<Member>& named);

void print_status_json(const ClusterSurvey& survey, const std::vector<Member>& named);
void print_shards_json(std::span<const Survey> shards);
void print_members_json(const ClusterSurvey& survey);
void print_moves_json(const std::vector<Move>& moves);
void print_comparisons_json(const std::vector<Comparison>& by_shard);
void print_findings_json(const std::vector<doctor::Finding>& findings);

}  // namespace ikada::cli
