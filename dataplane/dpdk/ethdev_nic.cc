#include "dataplane/dpdk/ethdev_nic.h"

#include <rte_cycles.h>
#include <rte_ethdev.h>
#include <rte_mbuf.h>
#include <rte_pause.h>

#include "base/assert.h"
#include "dataplane/dpdk/ip/headers.h"

namespace ikada::dpdk {
namespace {

// Enough for a full ring to make room for a burst at 10 Gbit/s. A dead link never makes any,
// so it is waited for only once.
constexpr uint64_t kSendPatienceUs = 100;

// "Bad" is left to software, as some devices say that of a datagram sent without a checksum.
// "None" is virtio's word for data that is intact although its checksum was never filled in.
bool udp_checksum_verified(const rte_mbuf& buffer) {
  const uint64_t verdict = buffer.ol_flags & RTE_MBUF_F_RX_L4_CKSUM_MASK;
  return verdict == RTE_MBUF_F_RX_L4_CKSUM_GOOD || verdict == RTE_MBUF_F_RX_L4_CKSUM_NONE;
}

void request_udp_checksum(rte_mbuf& buffer) {
  buffer.ol_flags |= RTE_MBUF_F_TX_IPV4 | RTE_MBUF_F_TX_UDP_CKSUM;
  buffer.l2_len = sizeof(EthernetHeader);
  buffer.l3_len = sizeof(Ipv4Header);
  buffer.l4_len = sizeof(UdpHeader);
}

}  // namespace

EthdevNic::EthdevNic(std::shared_ptr<Ethdev> device, size_t worker)
    : device_(std::move(device)),
      queues_(device_->queues_of(worker)),
      controls_device_(worker == 0) {}

EthdevNic::~EthdevNic() {
  received_.release();
  queued_.release();
}

bool EthdevNic::check_link(Instant now) {
  return controls_device_ ? device_->check_link(now) : device_->link_was_up();
}

std::span<const Frame> EthdevNic::receive() {
  received_.release();
  if (!queues_.receive) return {};
  const auto held = device_->hold();
  if (!device_->started()) return {};
  received_.count =
      rte_eth_rx_burst(device_->port_id(), *queues_.receive, received_.buffers.data(), kBurst);
  for (size_t i = 0; i < received_.count; ++i) {
    const rte_mbuf* buffer = received_.buffers[i];
    const char* data = static_cast<const char*>(buffer->buf_addr) + buffer->data_off;
    rte_prefetch0(data);
    frames_[i] = {Bytes(data, buffer->data_len), udp_checksum_verified(*buffer)};
  }
  return std::span(frames_).first(received_.count);
}

MutableBytes EthdevNic::append(size_t frame_bytes, Offload offload) {
  if (queued_.count == kBurst) flush();
  rte_mbuf* buffer = rte_pktmbuf_alloc(queues_.pool);
  if (buffer == nullptr) return {};
  IKADA_ASSERT(frame_bytes <= rte_pktmbuf_tailroom(buffer));
  if (offload == Offload::kUdpChecksum) request_udp_checksum(*buffer);
  queued_.buffers[queued_.count++] = buffer;
  return {rte_pktmbuf_append(buffer, static_cast<uint16_t>(frame_bytes)), frame_bytes};
}

void EthdevNic::flush() {
  if (queued_.count == 0) return;
  const uint16_t sent = transmit();
  stalled_ = sent < queued_.count;
  dropped_ += queued_.count - sent;
  queued_.release(sent);
}

// Returns how many of the queued frames the device took.
uint16_t EthdevNic::transmit() {
  const auto held = device_->hold();
  if (!device_->started()) return 0;
  const uint16_t count =
      rte_eth_tx_prepare(device_->port_id(), queues_.send, queued_.buffers.data(), queued_.count);
  const auto send_from = [&](uint16_t first) {
    return rte_eth_tx_burst(device_->port_id(), queues_.send, &queued_.buffers[first],
                            count - first);
  };
  uint16_t sent = send_from(0);
  if (sent == count || stalled_) return sent;
  const uint64_t deadline = rte_get_tsc_cycles() + rte_get_tsc_hz() * kSendPatienceUs / US_PER_S;
  do {
    rte_pause();
    sent += send_from(sent);
  } while (sent < count && rte_get_tsc_cycles() < deadline);
  return sent;
}

void EthdevNic::Burst::release(uint16_t first) {
  if (first < count) rte_pktmbuf_free_bulk(&buffers[first], count - first);
  count = 0;
}

}  // namespace ikada::dpdk
