#pragma once

#include <nlohmann/json_fwd.hpp>

#include "cli/cluster_survey.h"

namespace ikada::cli {

// For `ikada status --json` and the status page alike. `named` stand in for unknown members.
nlohmann::ordered_json describe_cluster(const ClusterSurvey& survey,
                                        const std::vector<Member>& named);

}  // namespace ikada::cli
