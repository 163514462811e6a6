#include "cli/monitor/observer.h"

#include <algorithm>
#include <thread>

#include "cli/cluster.h"

namespace ikada::monitor {
namespace {

using dataplane::HeardPulse;
using dataplane::Report;
using dataplane::ShardReport;
using Request = dataplane::ReportBox::Request;

// Both on top of a heartbeat. A turn is long when it reopens a damaged log.
constexpr Duration kReportPatience = 2s;
constexpr Duration kStuckAfter = 10s;

constexpr Duration kPulseCheckInterval = 20ms;
constexpr unsigned kChecksPerResend = 4;

Instant now() { return Instant::clock::now(); }

bool has_every_pulse(const ShardReport& shard) {
  const protocol::ReplicaStatus& own = shard.own.status;
  const size_t self = own.membership.find(own.node) != nullptr ? 1 : 0;
  return shard.peers.size() + self >= own.membership.members.size();
}

}  // namespace

Observer::Worker Observer::worker() const {
  const std::optional<Instant> last_turn = box_.last_turn();
  if (!last_turn) return Worker::kStarting;
  return now() - *last_turn > heartbeat_ + kStuckAfter ? Worker::kStuck : Worker::kRunning;
}

std::optional<Report> Observer::fetch(Request request) {
  if (worker() != Worker::kRunning) return std::nullopt;
  const Instant deadline = now() + heartbeat_ + kReportPatience;
  const std::unique_lock lock(box_mutex_, deadline);
  if (!lock) return std::nullopt;
  box_.request(request);
  // Polled, since waking this thread would cost the worker a system call.
  for (; now() < deadline; std::this_thread::sleep_for(1ms)) {
    if (const Report* report = box_.answer()) return *report;
  }
  return std::nullopt;
}

std::optional<Report> Observer::report() { return fetch(Request::kReport); }

std::optional<Report> Observer::report_with_peers() {
  std::optional<Report> report = fetch(Request::kReportAndPulses);
  const Instant asked = report ? report->taken : Instant{};
  for (unsigned check = 1; report; ++check) {
    for (ShardReport& shard : report->shards) {
      std::erase_if(shard.peers, [&](const HeardPulse& peer) { return peer.heard < asked; });
    }
    if (std::ranges::all_of(report->shards, has_every_pulse) ||
        report->taken >= asked + cli::Cluster::kAnswerPatience) {
      break;
    }
    std::this_thread::sleep_for(kPulseCheckInterval);
    report = fetch(check % kChecksPerResend == 0 ? Request::kReportAndPulses : Request::kReport);
  }
  return report;
}

}  // namespace ikada::monitor
