#pragma once

#include "cli/log_pipe.h"
#include "cli/monitor/http_server.h"
#include "cli/monitor/observer.h"
#include "dataplane/node.h"

namespace ikada::monitor {

[[nodiscard]] inline Expected<std::optional<Listener>> listen_at(
    dataplane::Management& management) {
  return cli::listen_at(management.address, management.is_default, {"HTTP", "management"});
}

// Serves a node's metrics, probes and status page; see docs/monitoring.md. Its threads inherit
// their maker's cores, so it is made before the worker is pinned.
class Monitor {
 public:
  Monitor(Listener listener, const dataplane::NodeSettings& settings,
          std::span<dataplane::ReportBox> reports, const cli::LogPipe& log);

 private:
  Response route(std::string_view path);
  Response liveness() const;
  Response readiness();
  Response overview();
  Response no_report() const;

  const dataplane::NodeSettings& settings_;
  const cli::LogPipe& log_;
  Observer observer_;

  // All who watch share one, so that more of them cost the cluster no more.
  std::mutex overview_mutex_;
  Response overview_;
  Instant overview_expires_;

  HttpServer server_;
};

}  // namespace ikada::monitor
