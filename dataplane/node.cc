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

namespace ikada::dataplane {
namespace {

// The log's ring, the queues, the sessions, messages in transit, and the program itself.
constexpr size_t kFixedMemoryBytes = 72 * kMiB;

// Of the rest, this share is left for read snapshots, and as much for large transactions.
constexpr size_t kReservedShare = 10;

size_t reserved_bytes(size_t memory_bytes) {
  return (memory_bytes - kFixedMemoryBytes) / kReservedShare;
}

// The share of memory that clients' links may take.
size_t link_table_bytes(size_t memory_bytes) { return memory_bytes / 16; }

link::LinkOptions link_options(const NodeSettings& settings, link::KeyMailbox& new_keys) {
  return {.cluster = settings.cluster,
          .keys = settings.keys,
          .self = settings.address,
          .max_clients = link_table_bytes(settings.memory_bytes) / link::kClientLinkBytes,
          .cipher = link::fast_cipher,
          .new_keys = [&new_keys](bool /*unanswered*/) { return new_keys.take(); },
          .on_mismatch = [](const std::string& why) { spdlog::warn("{}", why); }};
}

ReplicaOptions replica_options(const NodeSettings& settings) {
  return {.id = {settings.cluster, settings.id, {}},
          .founders = settings.founders,
          .timing = settings.timing,
          .store = {.pool_bytes = buffer_pool_bytes(settings.memory_bytes)},
          .machine = {.snapshots = {.bytes = reserved_bytes(settings.memory_bytes)}},
          .log_bytes = settings.log_bytes};
}

// The port must be open.
ReplicaOptions with_setup(ReplicaOptions options, const NodeSettings& settings) {
  const std::optional<Address>& management = settings.management.address;
  options.setup = {.version = IKADA_VERSION,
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
  Node(const NodeSettings& settings, UringDisk& disk, ReplicaFiles files, Port& port,
       link::KeyMailbox& new_keys, ReportBox& reports, const Clock& clock)
      : settings_(settings),
        disk_(disk),
        port_(port),
        reports_(reports),
        clock_(clock),
        worker_(with_setup(replica_options(settings), settings), files, port,
                link_options(settings, new_keys), clock, fresh_seed()) {}

  // The kernel must be done with the worker's buffers before they are freed.
  ~Node() { disk_.drain(); }

  void run(const std::atomic<bool>& stop) {
    while (!stop.load(std::memory_order_relaxed)) turn();
    hand_over();
    worker_.replica().close();
  }

 private:
  void turn() {
    const bool busy = worker_.poll();
    log_.observe(worker_.replica());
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
    const auto raft = [&]() -> const raft::Raft& { return worker_.replica().parts().raft; };
    if (raft().leading() == nullptr || raft().membership().members.size() == 1) return;
    spdlog::info("handing over leadership");
    const Instant give_up = clock_.now() + 3 * settings_.timing.election_max;
    while ((!raft().leader() || raft().leading() != nullptr) && clock_.now() < give_up) {
      worker_.replica().retire();
      turn();
    }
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

// bench/comparison/speed.py sizes a data set by one result of this.
size_t buffer_pool_bytes(size_t memory_bytes) {
  return memory_bytes - kFixedMemoryBytes - 2 * reserved_bytes(memory_bytes) -
         link_table_bytes(memory_bytes);
}

Expected<> run_node(const NodeSettings& settings, link::KeyMailbox& new_keys, ReportBox& reports,
                    const std::atomic<bool>& stop) {
  const SteadyClock clock;
  const auto disk = UringDisk::create();
  if (!disk) return fail(disk);
  const auto files = open_files(**disk, settings, replica_options(settings));
  if (!files) return fail(files);
  const auto port = open_port(settings, clock);
  if (!port) return fail(port);
  // By default the kernel may stretch each nap by more than its length.
  prctl(PR_SET_TIMERSLACK, 1000UL);

  Node node(settings, **disk, *files, **port, new_keys, reports, clock);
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
