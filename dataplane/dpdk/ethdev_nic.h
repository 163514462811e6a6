#pragma once

#include <array>
#include <memory>

#include "dataplane/dpdk/ethdev.h"
#include "dataplane/dpdk/ip/nic.h"

struct rte_mbuf;

namespace ikada::dpdk {

// Moves frames through one worker's queues in bursts. They are read and written in DPDK's buffers.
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
  // Buffers that this side owns, and not the device.
  struct Burst {
    std::array<rte_mbuf*, kBurst> buffers{};
    uint16_t count = 0;

    // Frees those from `first` on. The ones before it have passed to the device.
    void release(uint16_t first = 0);
  };

  uint16_t transmit();

  std::shared_ptr<Ethdev> device_;
  Ethdev::Queues queues_;
  bool controls_device_;
  Burst received_;
  std::array<Frame, kBurst> frames_;
  Burst queued_;
  bool stalled_ = false;  // the last burst did not get through
  uint64_t dropped_ = 0;
};

}  // namespace ikada::dpdk
