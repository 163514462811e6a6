#include "dataplane/dpdk/ethdev.h"

#include <fmt/format.h>
#include <rte_errno.h>
#include <rte_ethdev.h>

#include <algorithm>
#include <utility>

#include "dataplane/dpdk/captured_log.h"
#include "dataplane/dpdk/device_text.h"
#include "dataplane/dpdk/memif.h"
#include "dataplane/dpdk/numa.h"
#include "dataplane/dpdk/steering.h"

namespace ikada::dpdk {
namespace {

// Between calls to a memif server that has taken one. A call that is still open gets far longer,
// since DPDK 22.11 can crash a server whose client hangs up in the middle of a handshake.
constexpr Duration kCallInterval = 2s;
constexpr Duration kCallPatience = 2min;

size_t largest_mtu(const rte_eth_dev_info& info) {
  return std::min<size_t>(info.max_mtu, info.max_rx_pktlen - RTE_ETHER_HDR_LEN - RTE_ETHER_CRC_LEN);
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

// The rings hold buffers until the device is closed, so the pools outlive this.
Ethdev::~Ethdev() {
  const auto held = hold();
  stop();
  rte_eth_dev_close(port_id());
}

// A memif link has only as many rings as both its ends ask for, and the driver does not keep a
// burst off the others. So it gets one pair: the first worker receives, and all send in turn, under
// the gate that every burst takes anyway.
uint16_t Ethdev::queue_pairs() const {
  return gate_ != nullptr ? 1 : static_cast<uint16_t>(workers_.count);
}

Ethdev::Queues Ethdev::queues_of(size_t worker) const {
  if (worker >= queue_pairs()) return {std::nullopt, 0, pools_.at(worker).get()};
  const auto queue = static_cast<uint16_t>(worker);
  return {queue, queue, pools_[worker].get()};
}

int Ethdev::numa_node(size_t worker) const {
  return numa_node_of(workers_.core_of(worker)).value_or(rte_eth_dev_socket_id(port_id()));
}

bool Ethdev::check_link(Instant now, bool heard) {
  const auto held = hold();
  rte_eth_link link{};
  // A driver that cannot tell is given the benefit of the doubt.
  const bool up = started_ && (heard || rte_eth_link_get_nowait(port_id(), &link) != 0 ||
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
    if (started_ && now < call_again_at_ + kCallPatience && is_calling_memif_server(name_)) return;
    stop();
    if (start()) call_again_at_ = now + kCallInterval;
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
      .and_then(
          [&] { return calls_server_ ? set_up_queues(kReceiveDescriptors) : fit_and_start(); })
      .transform([&] { set_up_steering(); });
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
  return create_pool({.name = fmt::format("frames{}.{}", port_id(), worker),
                      .device = name_,
                      .mtu = mtu,
                      .numa_node = numa_node(worker),
                      .huge_pages = huge_pages})
      .transform([&](Pool pool) { pools_.push_back(std::move(pool)); });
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

  // Unless it is asked to follow the link, ena says for ever that it is down, and ice keeps
  // whoever asks waiting for its firmware.
  config.intr_conf.lsc = (*info.dev_flags & RTE_ETH_DEV_INTR_LSC) != 0;

  // Where no rule steers them, hashing at least spreads the work of passing packets on.
  const uint64_t hashed = info.flow_type_rss_offloads & RTE_ETH_RSS_NONFRAG_IPV4_UDP;
  if (queue_pairs() > 1 && hashed != 0) {
    config.rxmode.mq_mode = RTE_ETH_MQ_RX_RSS;
    config.rx_adv_conf.rss_conf.rss_hf = hashed;
  }
  return check(rte_eth_dev_configure(port_id(), queue_pairs(), queue_pairs(), &config),
               "configure the device")
      .and_then([&] { return raise_mtu(mtu); });
}

// Some drivers, such as ena and tap, do not pass the configured MTU on to the device.
Expected<> Ethdev::raise_mtu(size_t mtu) const {
  if (mtu <= RTE_ETHER_MTU) return {};
  const int result = rte_eth_dev_set_mtu(port_id(), static_cast<uint16_t>(mtu));
  return check(result == -ENOTSUP ? 0 : result, "set the device's MTU");
}

// A driver may take more than one buffer for each descriptor: vmxnet3 fills two rings.
Expected<> Ethdev::fit_and_start() {
  const auto is_drained = [](const Pool& pool) {
    return rte_mempool_avail_count(pool.get()) < kSpareBuffers;
  };
  for (uint16_t receive = kReceiveDescriptors; receive >= Nic::kBurst; receive /= 2) {
    auto started = set_up_queues(receive).and_then([&] { return start(); });
    if (!started || std::ranges::none_of(pools_, is_drained)) return started;
    stop();
  }
  return fail("the device takes so many packet buffers that none are left for sending");
}

Expected<> Ethdev::set_up_queues(uint16_t receive) {
  const uint16_t port = port_id();
  uint16_t send = kSendDescriptors;
  int result = rte_eth_dev_adjust_nb_rx_tx_desc(port, &receive, &send);
  for (uint16_t queue = 0; result == 0 && queue < queue_pairs(); ++queue) {
    const auto node = static_cast<unsigned>(numa_node(queue));
    result = rte_eth_rx_queue_setup(port, queue, receive, node, nullptr, pools_[queue].get());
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
