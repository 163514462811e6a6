#pragma once

#include "base/io/port.h"
#include "dataplane/dpdk/ip/ip_stack.h"

namespace ikada::dpdk {

// A Port that has an IpStack to itself. The stack must listen on `udp_port` alone.
class IpPort final : public Port {
 public:
  IpPort(IpStack stack, uint16_t udp_port) : stack_(std::move(stack)), udp_port_(udp_port) {}

  size_t max_payload_bytes() const override { return stack_.max_payload_bytes(); }

  std::span<const Datagram> receive() override {
    received_.clear();
    for (const Udp& udp : stack_.receive()) received_.push_back({udp.from, udp.payload});
    return received_;
  }

  void send(Address to, Bytes payload) override { stack_.send(udp_port_, to, payload); }
  void flush() override { stack_.flush(); }
  uint64_t dropped() const override { return stack_.dropped(); }

 private:
  IpStack stack_;
  uint16_t udp_port_;
  std::vector<Datagram> received_;
};

}  // namespace ikada::dpdk
