#include "dataplane/dpdk/ethdev.h"

#include <fmt/format.h>
#include <rte_errno.h>
#include <rte_ethdev.h>
#include <rte_mbuf.h>
#include <rte_mbuf_pool_ops.h>

#include <algorithm>
#include <utility>

#include "base/limits.h"
#include "dataplane/dpdk/device_text.h"
#include "dataplane/dpdk/memif.h"
#include "dataplane/dpdk/numa.h"
#include "dataplane/dpdk/steering.h"

namespace ikada::dpdk {
namespace {

// Several senders' bursts of a thousand datagrams can arrive while the worker is busy.
constexpr uint16_t kReceiveDescriptors = 4096;
constexpr uint16_t kSendDescriptors = 2048;

// A pool's ring is a power of two with one slot unused.
constexpr unsigned kPoolBuffers = 8191;
constexpr unsigned kCachedBuffers = 256;
static_assert(kPoolBuffers >
                  kReceiveDescriptors + kSendDescriptors + 2 * Nic::kBurst + kCachedBuffers * 3 / 2,
              "with full rings, sending could leave nothing to receive into");

// How long a memif server gets to finish a handshake.
constexpr Duration kCallPatience = 2s;

constexpr size_t kFrameOverheadBytes = RTE_ETHER_HDR_LEN + RTE_ETHER_CRC_LEN;

// A whole frame fits one buffer, so a payload is always contiguous. Drivers allow for two VLAN
// tags, and some round a buffer down to whole KiB.
size_t buffer_bytes(size_t mtu) {
  return RTE_PKTMBUF_HEADROOM + round_up(mtu + kFrameOverheadBytes + 2 * RTE_VLAN_HLEN, kKiB);
}

// At worst every buffer starts a page of its own.
size_t pool_bytes(size_t mtu) {
  const size_t object_bytes = RTE_CACHE_LINE_SIZE + sizeof(rte_mbuf) + buffer_bytes(mtu);
  return kPoolBuffers * round_up(object_bytes, 4 * kKiB);
}

// Buffers normally skip ahead so as not to straddle pages, but before DPDK 24.11 af_xdp shows the
// kernel only as much memory as they would fill without gaps. Frames in the rest would vanish.
unsigned pool_flags(const std::string& device) {
  return device.starts_with("net_af_xdp") ? RTE_MEMPOOL_F_NO_IOVA_CONTIG : 0;
}

tl::unexpected<Error> pool_failure(int error, bool huge_pages) {
  std::string advice;
  if (error == ENOMEM && huge_pages) advice = "; " + huge_page_advice();
  // Even the plain pool is a plug-in, and this is how its absence shows.
  if (error == EINVAL) advice = "; install " + debian_package("mempool_ring");
  return fail(fmt::format("cannot allocate packet buffers: {}{}", rte_strerror(error), advice));
}

size_t largest_mtu(const rte_eth_dev_info& info) {
  return std::min<size_t>(info.max_mtu, info.max_rx_pktlen - kFrameOverheadBytes);
}

std::string with_queues(const std::string& device, size_t workers) {
  const std::string name = queues_argument(device);
  if (workers == 1 || name.empty() || !argument(device, name).empty()) return device;
  return fmt::format("{},{}={}", device, name, workers);
}

Expected<> check(int result, std::string_view action) {
  if (result >= 0) return {};
  return fail(fmt::format("cannot {}: {}", action, rte_strerror(-result)));
}

}  // namespace

Expected<std::vector<std::shared_ptr<Ethdev>>> Ethdev::open(const Settings& settings, size_t mtu,
                                                            const Workers& workers) {
  const CapturedLog log;
  const size_t pools = settings.devices.size() * workers.count;
  auto started = Eal::start(settings, workers.cores, pools * pool_bytes(mtu));
  if (!started) return fail(started.error().message + log.text());
  const std::shared_ptr<Eal> eal = std::move(*started);
  std::vector<std::shared_ptr<Ethdev>> devices;
  for (const std::string& name : settings.devices) {
    const Expected<uint16_t> port_id = eal->attach(with_queues(name, workers.count));
    if (!port_id) return fail(port_id.error().message + log.text());
    Ethdev& device = *devices.emplace_back(new Ethdev(eal, name, *port_id, workers));
    if (const auto ready = device.set_up(settings.huge_pages, mtu); !ready) {
      return fail(fmt::format("{}: {}{}", name, ready.error().message, log.text()));
    }
  }
  silence_memif();
  return devices;
}

Ethdev::Ethdev(std::shared_ptr<Eal> eal, std::string name, uint16_t port_id, Workers workers)
    : eal_(std::move(eal)),
      name_(std::move(name)),
      port_id_(port_id),
      workers_(std::move(workers)),
      gate_(is_memif(name_) ? eal_->control_gate() : nullptr),
      calls_server_(is_memif_client(name_)) {}

// The rings hold buffers until the device is closed, so the pools go after it.
Ethdev::~Ethdev() {
  const auto held = hold();
  stop();
  rte_eth_dev_close(port_id());
  for (rte_mempool* pool : pools_) rte_mempool_free(pool);
}

// A memif link has only as many rings as both its ends ask for, and the driver does not keep a
// burst off the others. So it gets one pair: the first worker receives, and all send in turn, under
// the gate that every burst takes anyway.
uint16_t Ethdev::queue_pairs() const {
  return gate_ != nullptr ? 1 : static_cast<uint16_t>(workers_.count);
}

Ethdev::Queues Ethdev::queues_of(size_t worker) const {
  if (worker >= queue_pairs()) return {std::nullopt, 0, pools_.at(worker)};
  const auto queue = static_cast<uint16_t>(worker);
  return {queue, queue, pools_[worker]};
}

int Ethdev::numa_node(size_t worker) const {
  return numa_node_of(workers_.core_of(worker)).value_or(rte_eth_dev_socket_id(port_id()));
}

bool Ethdev::check_link(Instant now) {
  const auto held = hold();
  rte_eth_link link{};
  // A driver that cannot tell is given the benefit of the doubt.
  const bool up = started_ && (rte_eth_link_get_nowait(port_id(), &link) != 0 ||
                               link.link_status == RTE_ETH_LINK_UP);
  if (calls_server_) keep_calling(up, now);
  link_up_.store(up, std::memory_order_relaxed);
  return up;
}

// The driver calls its server once, as the device starts, and fails to start if there is none.
void Ethdev::keep_calling(bool link_up, Instant now) {
  if (link_up) {
    call_again_at_ = now;
  } else if (now >= call_again_at_) {
    stop();
    if (start()) call_again_at_ = now + kCallPatience;
  }
}

Expected<> Ethdev::set_up(bool huge_pages, size_t mtu) {
  const auto held = hold();
  rte_eth_dev_info info{};
  if (auto known = check(rte_eth_dev_info_get(port_id(), &info), "query the device"); !known) {
    return known;
  }
  if (mtu > largest_mtu(info)) {
    return fail(fmt::format("an MTU of {} is too large for this device; set it to {} or less", mtu,
                            largest_mtu(info)));
  }
  rte_ether_addr address{};
  const int result = rte_eth_macaddr_get(port_id(), &address);
  mac_ = std::to_array(address.addr_bytes);
  Expected<> ready = check(result, "read the device's MAC address");
  if (ready) ready = check_queues(info);
  while (ready && pools_.size() < workers_.count) ready = add_pool(huge_pages, mtu);
  return ready.and_then([&] { return configure(info, mtu); })
      .and_then([&] { return set_up_queues(); })
      .and_then([&] { return calls_server_ ? Expected<>() : start(); })
      .map([&] { set_up_steering(); });
}

Expected<> Ethdev::check_queues(const rte_eth_dev_info& info) const {
  const uint16_t most = std::min(info.max_rx_queues, info.max_tx_queues);
  const std::string fixed_by = queues_argument(name_);
  if (most < queue_pairs()) {
    return fail(fmt::format(
        "{} workers need a pair of queues each, and this device has {}; run fewer workers{}",
        workers_.count, most, fixed_by.empty() ? "" : ", or leave out " + fixed_by));
  }
  if (most > queue_pairs() && !fixed_by.empty()) {
    return fail(
        fmt::format("the kernel would spread packets over {} queues, of which the workers read {}; "
                    "leave out {}",
                    most, queue_pairs(), fixed_by));
  }
  return {};
}

Expected<> Ethdev::add_pool(bool huge_pages, size_t mtu) {
  const size_t worker = pools_.size();
  const std::string name = fmt::format("frames{}.{}", port_id(), worker);
  const auto room = static_cast<uint16_t>(buffer_bytes(mtu));
  rte_pktmbuf_pool_private layout{.mbuf_data_room_size = room};
  rte_mempool* pool =
      rte_mempool_create_empty(name.c_str(), kPoolBuffers, sizeof(rte_mbuf) + room, kCachedBuffers,
                               sizeof layout, numa_node(worker), pool_flags(name_));
  if (pool == nullptr) return pool_failure(rte_errno, huge_pages);
  pools_.push_back(pool);
  if (const int result = rte_mempool_set_ops_byname(pool, rte_mbuf_best_mempool_ops(), nullptr)) {
    return pool_failure(-result, huge_pages);
  }
  rte_pktmbuf_pool_init(pool, &layout);
  if (const int result = rte_mempool_populate_default(pool); result < 0) {
    return pool_failure(-result, huge_pages);
  }
  rte_mempool_obj_iter(pool, rte_pktmbuf_init, nullptr);
  return {};
}

Expected<> Ethdev::configure(const rte_eth_dev_info& info, size_t mtu) {
  rte_eth_conf config{};
  config.rxmode.mtu = static_cast<uint32_t>(mtu);
  config.rxmode.offloads = info.rx_offload_capa & RTE_ETH_RX_OFFLOAD_CHECKSUM;
  config.txmode.offloads =
      info.tx_offload_capa & (RTE_ETH_TX_OFFLOAD_UDP_CKSUM | RTE_ETH_TX_OFFLOAD_MBUF_FAST_FREE);
  if ((config.txmode.offloads & RTE_ETH_TX_OFFLOAD_UDP_CKSUM) != 0) {
    offload_ = Offload::kUdpChecksum;
  }
  if (is_memif(name_)) offload_ = Offload::kSkipUdpChecksum;

  // Where no rule steers them, hashing at least spreads the work of passing packets on.
  const uint64_t hashed = info.flow_type_rss_offloads & RTE_ETH_RSS_NONFRAG_IPV4_UDP;
  if (queue_pairs() > 1 && hashed != 0) {
    config.rxmode.mq_mode = RTE_ETH_MQ_RX_RSS;
    config.rx_adv_conf.rss_conf.rss_hf = hashed;
  }
  return check(rte_eth_dev_configure(port_id(), queue_pairs(), queue_pairs(), &config),
               "configure the device");
}

Expected<> Ethdev::set_up_queues() {
  const uint16_t port = port_id();
  uint16_t receive = kReceiveDescriptors;
  uint16_t send = kSendDescriptors;
  int result = rte_eth_dev_adjust_nb_rx_tx_desc(port, &receive, &send);
  for (uint16_t queue = 0; result == 0 && queue < queue_pairs(); ++queue) {
    const auto node = static_cast<unsigned>(numa_node(queue));
    result = rte_eth_rx_queue_setup(port, queue, receive, node, nullptr, pools_[queue]);
    if (result == 0) result = rte_eth_tx_queue_setup(port, queue, send, node, nullptr);
  }
  return check(result, "set up the device's queues");
}

void Ethdev::set_up_steering() {
  if (workers_.count == 1) return;
  const Expected<> steered = queue_pairs() > 1 ? steer(port_id(), workers_) : fail("one queue");
  steering_ = steered ? fmt::format("{} steers packets to {} queues by rte_flow", name_of(name_),
                                    queue_pairs())
                      : fmt::format("{} takes no flow rules ({}), so rings pass its packets on",
                                    name_of(name_), steered.error().message);
}

Expected<> Ethdev::start() {
  const int result = rte_eth_dev_start(port_id());
  started_ = result == 0;
  return check(result, "start the device");
}

void Ethdev::stop() {
  if (std::exchange(started_, false)) rte_eth_dev_stop(port_id());
}

}  // namespace ikada::dpdk
