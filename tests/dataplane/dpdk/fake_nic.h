#pragma once

#include <string>
#include <utility>
#include <vector>

#include "dataplane/dpdk/ip/nic.h"

namespace ikada::dpdk {

// A Nic whose other end is the test.
class FakeNic final : public Nic {
 public:
  explicit FakeNic(const Mac& mac, Offload offload = Offload::kNone)
      : mac_(mac), offload_(offload) {}

  void deliver(std::string frame) { arriving_.push_back(std::move(frame)); }
  std::vector<std::string> take_sent() { return std::exchange(sent_, {}); }
  void set_link(bool up) { link_up_ = up; }
  void run_out_of_buffers() { has_buffers_ = false; }

  Mac mac() const override { return mac_; }
  Offload offload() const override { return offload_; }
  bool check_link(Instant) override { return link_up_; }
  uint64_t dropped() const override { return 0; }

  std::span<const Frame> receive() override {
    received_ = std::exchange(arriving_, {});
    frames_.clear();
    for (const std::string& frame : received_) frames_.push_back({frame});
    return frames_;
  }

  // The buffer is dirty, as a reused one would be.
  MutableBytes append(size_t frame_bytes, Offload) override {
    if (!has_buffers_) return {};
    return queued_.emplace_back(frame_bytes, '?');
  }

  void flush() override {
    sent_.insert(sent_.end(), queued_.begin(), queued_.end());
    queued_.clear();
  }

 private:
  Mac mac_;
  Offload offload_;
  bool link_up_ = true;
  bool has_buffers_ = true;
  std::vector<std::string> arriving_;
  std::vector<std::string> received_;
  std::vector<Frame> frames_;
  std::vector<std::string> queued_;
  std::vector<std::string> sent_;
};

}  // namespace ikada::dpdk
