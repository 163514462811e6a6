#include "dataplane/dpdk/ethdev_nic.h"

#include <rte_ethdev.h>
#include <rte_mbuf.h>

#include <algorithm>
#include <utility>

#include "base/assert.h"
#include "dataplane/dpdk/ip/headers.h"

namespace ikada::dpdk {
namespace {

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
      controls_device_(worker == 0) {
  queued_.reserve(kSendBacklog);
}

EthdevNic::~EthdevNic() {
  free_received();
  drop_queued_from(0);
}

bool EthdevNic::check_link(Instant now) {
  // Or one frame that the driver refuses would hold up all the others.
  if (stuck_) drop_queued_from(0);
  stuck_ = !queued_.empty();
  return controls_device_ ? device_->check_link(now, std::exchange(heard_, false))
                          : device_->link_was_up();
}

std::span<const Frame> EthdevNic::receive() {
  free_received();
  if (!queues_.receive) return {};
  const auto held = device_->hold();
  if (!device_->started()) return {};
  received_count_ =
      rte_eth_rx_burst(device_->port_id(), *queues_.receive, received_.data(), kBurst);
  heard_ |= received_count_ > 0;
  for (size_t i = 0; i < received_count_; ++i) {
    rte_mbuf* buffer = received_[i];
    // e1000 and ena may spread a frame over several buffers although one would hold it. A frame
    // that one does not hold stays cut short, and the stack drops it.
    rte_pktmbuf_linearize(buffer);
    const char* data = static_cast<const char*>(buffer->buf_addr) + buffer->data_off;
    rte_prefetch0(data);
    frames_[i] = {Bytes(data, buffer->data_len), udp_checksum_verified(*buffer)};
  }
  return std::span(frames_).first(received_count_);
}

MutableBytes EthdevNic::append(size_t frame_bytes, Offload offload) {
  if (queued_.size() == std::min<size_t>(prepared_ + kBurst, kSendBacklog)) flush();
  rte_mbuf* buffer = queued_.size() < kSendBacklog ? rte_pktmbuf_alloc(queues_.pool) : nullptr;
  if (buffer == nullptr) return {};
  IKADA_ASSERT(frame_bytes <= rte_pktmbuf_tailroom(buffer));
  if (offload == Offload::kUdpChecksum) request_udp_checksum(*buffer);
  queued_.push_back(buffer);
  return {rte_pktmbuf_append(buffer, static_cast<uint16_t>(frame_bytes)), frame_bytes};
}

void EthdevNic::flush() {
  if (queued_.empty()) return;
  const auto held = device_->hold();
  if (!device_->started()) return drop_queued_from(0);
  const uint16_t port = device_->port_id();
  prepared_ += rte_eth_tx_prepare(port, queues_.send, queued_.data() + prepared_,
                                  static_cast<uint16_t>(queued_.size() - prepared_));
  drop_queued_from(prepared_);
  const uint16_t sent =
      rte_eth_tx_burst(port, queues_.send, queued_.data(), static_cast<uint16_t>(prepared_));
  queued_.erase(queued_.begin(), queued_.begin() + sent);
  prepared_ -= sent;
  stuck_ &= sent == 0;
}

void EthdevNic::free_received() {
  if (received_count_ > 0)
    rte_pktmbuf_free_bulk(received_.data(), std::exchange(received_count_, 0));
}

void EthdevNic::drop_queued_from(size_t first) {
  if (first == queued_.size()) return;
  const auto count = static_cast<unsigned>(queued_.size() - first);
  rte_pktmbuf_free_bulk(&queued_[first], count);
  dropped_ += count;
  queued_.resize(first);
  prepared_ = first;
  stuck_ &= first > 0;
}

}  // namespace ikada::dpdk
