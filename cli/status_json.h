#pragma once

#include <nlohmann/json_fwd.hpp>

#include "cli/survey.h"

namespace ikada::cli {

// One element of "shards", for `ikada status --json` and the status page alike.
nlohmann::ordered_json describe_shard(ShardId id, const Survey& survey,
                                      const std::vector<Member>& members);

}  // namespace ikada::cli
