#pragma once

#include "base/io/port.h"
#include "dataplane/dpdk/rings/line.h"

namespace ikada::dpdk {

// A Port for a thread that has rings but no queue of its own.
class LinePort final : public Port {
 public:
  LinePort(Line line, size_t mtu)
      : line_(std::move(line)), max_payload_bytes_(mtu - kIpAndUdpHeaderBytes) {}

  size_t max_payload_bytes() const override { return max_payload_bytes_; }

  std::span<const Datagram> receive() override {
    received_.clear();
    for (const Udp& udp : line_.collect().datagrams) received_.push_back({udp.from, udp.payload});
    return received_;
  }

  void send(Address to, Bytes payload) override {
    IKADA_ASSERT(!payload.empty() && payload.size() <= max_payload_bytes_);
    line_.post(Udp{line_.address(), to, payload});
  }

  void flush() override { line_.flush(); }
  int descriptor() const override { return line_.descriptor(); }
  uint64_t dropped() const override { return line_.dropped(); }

 private:
  Line line_;
  size_t max_payload_bytes_;
  std::vector<Datagram> received_;
};

}  // namespace ikada::dpdk
