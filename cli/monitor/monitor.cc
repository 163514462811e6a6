#include "cli/monitor/monitor.h"

#include <spdlog/spdlog.h>

#include "cli/diagnosis.h"
#include "cli/monitor/assets.h"
#include "cli/monitor/exposition.h"
#include "cli/monitor/metrics.h"
#include "cli/monitor/overview.h"

namespace ikada::monitor {
namespace {

constexpr unsigned kOk = 200;
constexpr unsigned kNotFound = 404;
constexpr unsigned kUnavailable = 503;

constexpr Duration kOverviewLifetime = 200ms;

}  // namespace

Monitor::Monitor(Listener listener, const dataplane::NodeSettings& settings,
                 std::span<dataplane::ReportBox> reports, const cli::LogPipe& log)
    : settings_(settings),
      log_(log),
      observer_(reports, settings.timing.heartbeat),
      server_(std::move(listener), settings.management.host_name,
              [this](std::string_view path) { return route(path); }) {
  spdlog::info("the status page and /metrics are at http://{}/",
               to_string(*settings.management.address));
}

Response Monitor::route(std::string_view path) {
  if (path == "/healthz") return liveness();
  if (path == "/readyz") return readiness();
  if (path == "/status.json") return overview();
  if (path == "/metrics") {
    return {kOk, metrics_text(settings_, observer_.report(), log_.dropped_lines()),
            Exposition::kContentType};
  }
  for (const Asset& asset : assets()) {
    if (path == asset.path) return {kOk, std::string(asset.text), asset.type};
  }
  return {kNotFound, "there are /, /metrics, /healthz, /readyz, /status.json and /alerts.yml\n"};
}

// A long recovery is alive: a restart would only begin it again.
Response Monitor::liveness() const {
  return observer_.worker() == Observer::Worker::kStuck ? no_report() : Response{kOk, "alive\n"};
}

Response Monitor::readiness() {
  const std::optional<NodeReport> report = observer_.report();
  if (!report) return no_report();
  // A replica that is moving in or out takes nothing from what the others can serve.
  const auto votes = [](const dataplane::ShardReport& shard) {
    const protocol::ReplicaStatus& own = shard.own.status;
    return own.membership.is_voter(own.node) || own.condition == protocol::Condition::kFailed;
  };
  const bool any_votes = std::ranges::any_of(report->shards, votes);
  std::string reasons = report->shards.empty() ? "this node holds no replica\n" : "";
  for (const dataplane::ShardReport& shard : report->shards) {
    if (any_votes && !votes(shard)) continue;
    const std::string why = cli::why_not_ready(shard.own.status);
    if (!why.empty()) reasons += fmt::format("shard {}: this node {}\n", shard.shard.value, why);
  }
  return reasons.empty() ? Response{kOk, "ready\n"} : Response{kUnavailable, reasons};
}

Response Monitor::overview() {
  const std::scoped_lock lock(overview_mutex_);
  if (Instant::clock::now() < overview_expires_) return overview_;
  const std::optional<NodeReport> report = observer_.report_with_peers();
  overview_ =
      report ? Response{kOk, overview_json(settings_, *report), "application/json"} : no_report();
  overview_expires_ = Instant::clock::now() + kOverviewLifetime;
  return overview_;
}

Response Monitor::no_report() const {
  return {kUnavailable, observer_.worker() == Observer::Worker::kStarting
                            ? "this node is recovering its files\n"
                            : "a worker of this node does not answer\n"};
}

}  // namespace ikada::monitor
