#pragma once

#include "cli/monitor/node_report.h"
#include "dataplane/node.h"

namespace ikada::monitor {

// The body of /status.json: the whole cluster, as far as the report's pulses show it.
std::string overview_json(const dataplane::NodeSettings& settings, const NodeReport& report);

}  // namespace ikada::monitor
