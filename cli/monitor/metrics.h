#pragma once

#include "cli/monitor/node_report.h"
#include "dataplane/node.h"

namespace ikada::monitor {

// The body of /metrics. Without a report it holds only what is known outside the workers.
std::string metrics_text(const dataplane::NodeSettings& settings,
                         const std::optional<NodeReport>& report, uint64_t dropped_log_lines);

}  // namespace ikada::monitor
