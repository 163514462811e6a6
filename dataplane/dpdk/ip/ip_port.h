#pragma once

#include <utility>

#include "base/io/port.h"
#include "dataplane/dpdk/ip/ip_stack.h"
#include "dataplane/dpdk/rings/line.h"

namespace ikada::dpdk {

// A worker's Port, at its line's address. A device may put any packet on any worker's queue, so
// this passes on what is for other threads and what ARP says, and sends for guests.
class IpPort final : public Port {
 public:
  IpPort(IpStack stack, Line line) : stack_(std::move(stack)), line_(std::move(line)) {}

  size_t max_payload_bytes() const override { return stack_.max_payload_bytes(); }
  std::span<const Datagram> receive() override;
  void send(Address to, Bytes payload) override;
  void flush() override;
  uint64_t dropped() const override { return stack_.dropped() + line_.dropped(); }

  // Whether it has worked for other threads since the last call. If so, its worker is not idle.
  bool has_relayed() { return std::exchange(relayed_, false); }

 private:
  void receive_from_devices();
  void receive_from_threads();

  IpStack stack_;
  Line line_;
  std::vector<Datagram> received_;
  bool relayed_ = false;
};

}  // namespace ikada::dpdk
