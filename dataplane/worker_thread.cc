#include "dataplane/worker_thread.h"

#include <fmt/ranges.h>
#include <spdlog/spdlog.h>
#include <sys/prctl.h>
#include <systemd/sd-daemon.h>

#include "base/io/this_thread.h"
#include "base/io/waiter.h"
#include "dataplane/node_files.h"
#include "dataplane/node_log.h"
#include "dataplane/worker.h"
#include "dataplane/worker_options.h"

namespace ikada::dataplane {
namespace {

// Nothing wakes a worker when the node is to stop.
constexpr Duration kLongestSleep = 100ms;

link::LinkOptions link_options(const Berth& berth) {
  const NodeSettings& node = berth.settings;
  return {
      .cluster = node.cluster,
      .keys = node.keys,
      .max_clients = link_table_bytes(node.memory_bytes) / node.workers / link::kClientLinkBytes,
      .cipher = link::fast_cipher,
      .new_keys = [&mailbox = berth.new_keys](bool /*unanswered*/) { return mailbox.take(); },
      .on_mismatch = [](const std::string& why) { spdlog::warn("{}", why); }};
}

// The network must have started.
WorkerOptions with_setup(WorkerOptions options, const Berth& berth) {
  const NodeSettings& node = berth.settings;
  const std::optional<Address>& management = node.management.address;
  options.replica.setup = {.version = IKADA_VERSION,
                           .port = node.dpdk ? "dpdk" : "socket",
                           .driver = berth.network.drivers(),
                           .cores = fmt::format("{}", fmt::join(node.cores, ",")),
                           .management = management ? to_string(*management) : "",
                           .sql = node.sql.address ? to_string(*node.sql.address) : ""};
  return options;
}

// A running worker, and how it waits.
class Loop {
 public:
  Loop(const Berth& berth, const WorkerOptions& options, UringDisk& disk, Folders& folders,
       WorkerPort& port, const Clock& clock)
      : berth_(berth),
        disk_(disk),
        port_(port),
        clock_(clock),
        worker_(with_setup(options, berth), folders, *port.port, link_options(berth), clock,
                fresh_seed()) {}

  // The kernel must be done with the worker's buffers before they are freed.
  ~Loop() { disk_.drain(); }

  void serve() {
    while (!berth_.crew.must_stop()) turn();
    hand_over();
  }

  void end() {
    while (!berth_.crew.may_end()) turn();
    worker_.close();
  }

 private:
  void turn() {
    const bool busy = worker_.poll();
    log_.observe(worker_);
    const Instant now = worker_.last_turn();
    berth_.reports.tend(now, [&](ReportBox::Request request, Report& report) {
      if (request == ReportBox::Request::kReportAndPulses) worker_.ask_for_pulses();
      worker_.report(report);
      report.cpu_time = thread_cpu_time();
    });
    if (!berth_.settings.cores.empty()) return;
    if (port_.has_relayed() || busy) return waiter_.worked(now);
    std::array<pollfd, 2> waits{
        {{port_.port->descriptor(), POLLIN, 0}, {disk_.descriptor(), POLLIN, 0}}};
    waiter_.wait(waits, std::min(worker_.deadline(), now + kLongestSleep));
  }

  // Stays until the successors lead, since they may need this node's vote.
  void hand_over() {
    worker_.retire();
    if (worker_.has_handed_over()) return;
    spdlog::info("handing over leadership");
    const Instant give_up = clock_.now() + 3 * berth_.settings.timing.election_max;
    while (!worker_.has_handed_over() && clock_.now() < give_up) turn();
  }

  const Berth& berth_;
  UringDisk& disk_;
  WorkerPort& port_;
  const Clock& clock_;
  Worker worker_;
  NodeLog log_;
  Waiter waiter_;
};

// What a worker's thread acquires, in the order in which it does.
class WorkerThread {
 public:
  explicit WorkerThread(const Berth& berth)
      : berth_(berth),
        options_(worker_options(berth.settings, berth.index, berth.settings.workers)) {}

  Expected<> open_files() {
    const NodeSettings& node = berth_.settings;
    prctl(PR_SET_NAME, fmt::format("worker {}", berth_.index).c_str());
    // By default the kernel may stretch each nap by more than its length.
    prctl(PR_SET_TIMERSLACK, 1000UL);
    if (!node.cores.empty()) {
      if (auto pinned = pin_to(node.cores[berth_.index]); !pinned) return pinned;
    }
    auto disk = UringDisk::create();
    if (!disk) return fail(disk);
    disk_ = *std::move(disk);
    return folders_.emplace(*disk_, node).open_existing(options_);
  }

  Expected<> serve() {
    auto port = berth_.network.open_port(berth_.index, clock_);
    if (!port) return fail(port);
    port_ = *std::move(port);
    auto loop = std::make_unique<Loop>(berth_, options_, *disk_, *folders_, port_, clock_);
    if (berth_.crew.recovered()) announce();
    loop->serve();
    survivor_ = std::move(loop);
    return {};
  }

  Expected<> end() {
    if (survivor_) survivor_->end();
    return {};
  }

 private:
  // Not held back until there is a leader: a cluster's first node would never finish starting.
  void announce() const {
    const NodeSettings& node = berth_.settings;
    spdlog::info("node {} serves {}{} over {}", node.id.value, to_string(node.address),
                 node.workers > 1 ? fmt::format(" with {} workers", node.workers) : "",
                 berth_.network.description());
    sd_notify(0, "READY=1");
  }

  const Berth& berth_;
  WorkerOptions options_;
  SteadyClock clock_;
  std::unique_ptr<UringDisk> disk_;
  std::optional<NodeFolders> folders_;
  WorkerPort port_;
  std::unique_ptr<Loop> survivor_;  // a worker that has thrown must write nothing more
};

}  // namespace

void run_worker(const Berth& berth) {
  Crew& crew = berth.crew;
  WorkerThread thread(berth);
  crew.attempt([&] { return thread.open_files(); });
  crew.await_muster();
  if (!crew.has_failed()) crew.attempt([&] { return thread.serve(); });
  crew.ready_to_end();
  crew.attempt([&] { return thread.end(); });
}

}  // namespace ikada::dataplane
