#pragma once

#include <memory>
#include <vector>

#include "base/io/clock.h"
#include "base/io/port.h"
#include "dataplane/dpdk/ip/backlog.h"
#include "dataplane/dpdk/ip/frames.h"
#include "dataplane/dpdk/ip/neighbours.h"
#include "dataplane/dpdk/ip/nic.h"
#include "dataplane/dpdk/ip/subnet.h"

namespace ikada::dpdk {

// A Port on bare Ethernet: an IPv4 host with one UDP port, which also answers ARP and ping. It has
// no thread or timer of its own, so it does those things only while receive() is being called.
// Received payloads are views of the Nic's buffers. `clock` must outlive the port.
class IpPort final : public Port {
 public:
  // A physical link takes seconds to come up, and loses what is sent before it does.
  static constexpr unsigned kAnnouncements = 3;
  static constexpr Duration kAnnounceInterval = 2s;

  IpPort(std::unique_ptr<Nic> nic, const Subnet& subnet, uint16_t udp_port, size_t mtu,
         const Clock& clock);

  size_t max_payload_bytes() const override { return max_payload_bytes_; }
  std::span<const Datagram> receive() override;
  void send(Address to, Bytes payload) override;
  void flush() override { nic_->flush(); }
  uint64_t dropped() const override { return dropped_ + backlog_.dropped() + nic_->dropped(); }

 private:
  // Each returns false if the packet counts as dropped.
  bool handle(const Unusable&) { return false; }
  bool handle(const Arp& arp);
  bool handle(const EchoRequest& request);
  bool handle(const Udp& udp);

  // Returns false if the datagram has to wait for ARP; otherwise it was queued or dropped.
  bool try_send(Address to, Bytes payload);
  void retry_backlog();
  void announce();
  void ask_for(uint32_t ip);

  std::unique_ptr<Nic> nic_;
  const Clock& clock_;
  Subnet subnet_;
  Host self_;
  Address local_;
  size_t max_payload_bytes_;

  Neighbours neighbours_;
  Backlog backlog_;
  std::vector<Datagram> received_;
  uint64_t dropped_ = 0;

  Instant now_;  // Read once a burst, not once a packet.
  Instant retry_at_;
  Instant announce_at_;
  unsigned announced_ = 0;
};

}  // namespace ikada::dpdk
