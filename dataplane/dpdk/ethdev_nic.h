#pragma once

#include <array>
#include <memory>
#include <vector>

#include "dataplane/dpdk/ethdev.h"
#include "dataplane/dpdk/ip/nic.h"

struct rte_mbuf;

namespace ikada::dpdk {

// Moves frames through one worker's queues in bursts. They are read and written in DPDK's buffers.
// What the send ring has no room for waits here, for a later flush().
class EthdevNic final : public Nic {
 public:
  EthdevNic(std::shared_ptr<Ethdev> device, size_t worker);
  EthdevNic(const EthdevNic&) = delete;
  EthdevNic& operator=(const EthdevNic&) = delete;
  ~EthdevNic() override;

  Mac mac() const override { return device_->mac(); }
  Offload offload() const override { return device_->offload(); }
  bool check_link(Instant now) override;
  std::span<const Frame> receive() override;
  MutableBytes append(size_t frame_bytes, Offload offload) override;
  void flush() override;
  uint64_t dropped() const override { return dropped_; }

 private:
  void free_received();
  void drop_queued_from(size_t first);

  std::shared_ptr<Ethdev> device_;
  Ethdev::Queues queues_;
  bool controls_device_;

  std::array<rte_mbuf*, kBurst> received_{};
  uint16_t received_count_ = 0;
  std::array<Frame, kBurst> frames_;
  bool heard_ = false;  // since the link was last checked

  std::vector<rte_mbuf*> queued_;
  size_t prepared_ = 0;  // how many of those the driver has checked
  bool stuck_ = false;   // some were waiting at the last check of the link, and none has left since
  uint64_t dropped_ = 0;
};

}  // namespace ikada::dpdk
