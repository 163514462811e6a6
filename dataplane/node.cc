#include "dataplane/node.h"

#include <spdlog/spdlog.h>
#include <sys/prctl.h>
#include <systemd/sd-daemon.h>

#include "base/io/this_thread.h"
#include "base/io/udp_port.h"
#include "base/io/waiter.h"
#include "dataplane/dpdk/drivers.h"
#include "dataplane/dpdk/interface.h"
#include "dataplane/dpdk/ip/ip_port.h"
#include "dataplane/dpdk/rings/exchange.h"
#include "dataplane/node_files.h"
#include "dataplane/node_log.h"
#include "dataplane/worker.h"
#include "dataplane/worker_options.h"

namespace ikada::dataplane {
namespace {

link::LinkOptions link_options(const NodeSettings& settings, link::KeyMailbox& new_keys) {
  return {.cluster = settings.cluster,
          .keys = settings.keys,
          .self = settings.address,
          .max_clients = link_table_bytes(settings.memory_bytes) / link::kClientLinkBytes,
          .cipher = link::fast_cipher,
          .new_keys = [&new_keys](bool /*unanswered*/) { return new_keys.take(); },
          .on_mismatch = [](const std::string& why) { spdlog::warn("{}", why); }};
}

// The port must be open.
WorkerOptions with_setup(WorkerOptions options, const NodeSettings& settings) {
  const std::optional<Address>& management = settings.management.address;
  options.replica.setup = {.version = IKADA_VERSION,
                           .port = settings.dpdk ? "dpdk" : "socket",
                           .driver = settings.dpdk ? dpdk::drivers_in_use() : "kernel",
                           .cores = settings.core ? std::to_string(*settings.core) : "",
                           .management = management ? to_string(*management) : "",
                           .sql = settings.sql.address ? to_string(*settings.sql.address) : ""};
  return options;
}

Expected<std::unique_ptr<Port>> open_port(const NodeSettings& settings, const Clock& clock) {
  if (settings.dpdk) {
    dpdk::Workers workers{settings.address};
    if (settings.core) workers.cores = {*settings.core};
    const auto interface = dpdk::Interface::open(*settings.dpdk, workers, settings.mtu);
    if (!interface) return fail(interface);
    return std::make_unique<dpdk::IpPort>(interface->stack(0, clock),
                                          dpdk::Exchange(workers).take_line(0));
  }
  if (settings.core) {
    if (auto pinned = pin_to(*settings.core); !pinned) return fail(pinned);
  }
  return UdpPort::open(settings.address, settings.mtu);
}

// A running worker, and how it waits.
class Node {
 public:
  Node(const NodeSettings& settings, UringDisk& disk, Folders& folders, Port& port,
       link::KeyMailbox& new_keys, ReportBox& reports, const Clock& clock)
      : settings_(settings),
        disk_(disk),
        port_(port),
        reports_(reports),
        clock_(clock),
        worker_(with_setup(worker_options(settings, 0, 1), settings), folders, port,
                link_options(settings, new_keys), clock, fresh_seed()) {}

  // The kernel must be done with the worker's buffers before they are freed.
  ~Node() { disk_.drain(); }

  void run(const std::atomic<bool>& stop) {
    while (!stop.load(std::memory_order_relaxed)) turn();
    hand_over();
    worker_.close();
  }

 private:
  void turn() {
    const bool busy = worker_.poll();
    log_.observe(worker_);
    reports_.tend(worker_.last_turn(), [&](ReportBox::Request request, Report& report) {
      if (request == ReportBox::Request::kReportAndPulses) worker_.ask_for_pulses();
      worker_.report(report);
      report.cpu_time = thread_cpu_time();
    });
    if (settings_.core) return;
    if (busy) return waiter_.worked(worker_.last_turn());
    std::array<pollfd, 2> waits{{{port_.descriptor(), POLLIN, 0}, {disk_.descriptor(), POLLIN, 0}}};
    waiter_.wait(waits, worker_.deadline());
  }

  // Stays until the successor leads, since it may need this node's vote.
  void hand_over() {
    worker_.retire();
    if (worker_.has_handed_over()) return;
    spdlog::info("handing over leadership");
    const Instant give_up = clock_.now() + 3 * settings_.timing.election_max;
    while (!worker_.has_handed_over() && clock_.now() < give_up) turn();
  }

  const NodeSettings& settings_;
  UringDisk& disk_;
  Port& port_;
  ReportBox& reports_;
  const Clock& clock_;
  Worker worker_;
  NodeLog log_;
  Waiter waiter_;
};

}  // namespace

Expected<> run_node(const NodeSettings& settings, link::KeyMailbox& new_keys, ReportBox& reports,
                    const std::atomic<bool>& stop) {
  if (auto fits = check_shards(settings); !fits) return fits;
  const SteadyClock clock;
  const auto disk = UringDisk::create();
  if (!disk) return fail(disk);
  NodeFolders folders(**disk, settings);
  if (auto locked = folders.open_existing(worker_options(settings, 0, 1)); !locked) return locked;
  const auto port = open_port(settings, clock);
  if (!port) return fail(port);
  // By default the kernel may stretch each nap by more than its length.
  prctl(PR_SET_TIMERSLACK, 1000UL);

  Node node(settings, **disk, folders, **port, new_keys, reports, clock);
  spdlog::info("node {} serves {} over {}", settings.id.value, to_string(settings.address),
               settings.dpdk ? fmt::format("DPDK: {}", fmt::join(settings.dpdk->devices, " and "))
                             : "a UDP socket");
  // Not held back until there is a leader: a cluster's first node would never finish starting.
  sd_notify(0, "READY=1");
  node.run(stop);
  spdlog::info("stopped");
  return {};
}

}  // namespace ikada::dataplane
