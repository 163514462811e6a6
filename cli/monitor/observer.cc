#include "cli/monitor/observer.h"

#include <algorithm>
#include <thread>

#include "cli/cluster.h"

namespace ikada::monitor {
namespace {

using dataplane::HeardPulse;
using dataplane::Report;
using dataplane::ReportBox;
using dataplane::ShardReport;
using dataplane::ShardView;
using Request = ReportBox::Request;

// Both on top of a heartbeat. A turn is long when it reopens a damaged log.
constexpr Duration kReportPatience = 2s;
constexpr Duration kStuckAfter = 10s;

constexpr Duration kPulseCheckInterval = 20ms;
constexpr unsigned kChecksPerResend = 4;

Instant now() { return Instant::clock::now(); }

bool has_every_pulse(const NodeReport& report) {
  return std::ranges::all_of(report.views, [&](const ShardView& view) {
    const auto own = std::ranges::count(report.shards, view.shard, &ShardReport::shard);
    return view.peers.size() + own >= view.membership.members.size();
  });
}

NodeReport gather(std::span<const ReportBox> boxes) {
  NodeReport node;
  for (const ReportBox& box : boxes) {
    Report& report = node.workers.emplace_back(*box.answer());
    node.taken = std::min(node.taken, report.taken);
    for (ShardReport& shard : std::exchange(report.shards, {})) {
      node.shards.push_back(std::move(shard));
    }
    std::ranges::move(std::exchange(report.views, {}), std::back_inserter(node.views));
  }
  std::ranges::sort(node.shards, {}, &ShardReport::shard);
  std::ranges::sort(node.views, {}, &ShardView::shard);
  return node;
}

}  // namespace

Observer::Worker Observer::worker() const {
  Worker worst = Worker::kRunning;
  for (const ReportBox& box : boxes_) {
    const std::optional<Instant> last_turn = box.last_turn();
    if (last_turn && now() - *last_turn > heartbeat_ + kStuckAfter) return Worker::kStuck;
    if (!last_turn) worst = Worker::kStarting;
  }
  return worst;
}

std::optional<NodeReport> Observer::fetch(Request request) {
  if (worker() != Worker::kRunning) return std::nullopt;
  const Instant deadline = now() + heartbeat_ + kReportPatience;
  // Whoever has the lock gives it up by a deadline too.
  const std::scoped_lock lock(box_mutex_);
  for (ReportBox& box : boxes_) box.request(request);
  // Polled, since waking this thread would cost a worker a system call.
  for (; now() < deadline; std::this_thread::sleep_for(1ms)) {
    if (std::ranges::all_of(boxes_, &ReportBox::answer)) return gather(boxes_);
  }
  return std::nullopt;
}

std::optional<NodeReport> Observer::report() { return fetch(Request::kReport); }

std::optional<NodeReport> Observer::report_with_peers() {
  std::optional<NodeReport> report = fetch(Request::kReportAndPulses);
  const Instant asked = report ? report->taken : Instant{};
  for (unsigned check = 1; report; ++check) {
    for (ShardView& shard : report->views) {
      std::erase_if(shard.peers, [&](const HeardPulse& peer) { return peer.heard < asked; });
    }
    if (has_every_pulse(*report) || report->taken >= asked + cli::Cluster::kAnswerPatience) {
      break;
    }
    std::this_thread::sleep_for(kPulseCheckInterval);
    report = fetch(check % kChecksPerResend == 0 ? Request::kReportAndPulses : Request::kReport);
  }
  return report;
}

}  // namespace ikada::monitor
