#pragma once

#include "dataplane/node.h"

namespace ikada::monitor {

// The body of /metrics. Without a report it holds only what is known outside the worker.
std::string metrics_text(const dataplane::NodeSettings& settings,
                         const std::optional<dataplane::Report>& report,
                         uint64_t dropped_log_lines);

}  // namespace ikada::monitor
