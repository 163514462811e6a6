#pragma once

#include <memory>
#include <vector>

#include "base/io/clock.h"
#include "dataplane/dpdk/ip/backlog.h"
#include "dataplane/dpdk/ip/frames.h"
#include "dataplane/dpdk/ip/neighbours.h"
#include "dataplane/dpdk/ip/nic.h"
#include "dataplane/dpdk/ip/subnet.h"

namespace ikada::dpdk {

// UDP ports, both ends included.
struct PortRange {
  uint16_t first;
  uint16_t last;

  bool contains(uint16_t port) const { return port >= first && port <= last; }
};

constexpr PortRange kAllPorts{1, UINT16_MAX};

// An IPv4 host on bare Ethernet, which speaks UDP and answers ARP and ping. It has one address on
// all its devices, learns by ARP which of them reaches whom, and forwards nothing. It has no thread
// or timer of its own, so it works only while receive() is being called. `clock` must outlive it.
class IpStack {
 public:
  // A switch may lose what is sent in the first seconds of a link.
  static constexpr unsigned kAnnouncements = 3;
  static constexpr Duration kAnnounceInterval = 2s;
  static constexpr Duration kLinkCheckInterval = 50ms;

  // Of several stacks that share an address, one `announces` it.
  IpStack(std::vector<std::unique_ptr<Nic>> nics, const Subnet& subnet, PortRange ports, size_t mtu,
          const Clock& clock, bool announces = true);

  size_t max_payload_bytes() const { return max_payload_bytes_; }

  // A burst from each device. The payloads are views of its buffers, valid until the next call.
  std::span<const Udp> receive();

  // What ARP said in that burst, for the stacks on the devices' other queues.
  std::span<const Sighting> sightings() const { return sightings_; }

  // These take in what has arrived at one of those.
  void learn(const Sighting& sighting);
  void confirm(const Udp& udp);

  // As in Port.
  void send(uint16_t from_port, Address to, Bytes payload);
  void flush();
  uint64_t dropped() const;

 private:
  struct Device {
    std::unique_ptr<Nic> nic;
    Host self;
    uint8_t number;
    bool link_up = false;
  };

  // Each returns false if the packet counts as dropped.
  static bool handle(const Device&, const Unusable&) { return false; }
  bool handle(const Device& device, const Arp& arp);
  bool handle(const Device& device, const EchoRequest& request);
  bool handle(const Device& device, Udp udp);

  // Returns false if the datagram has to wait for ARP; otherwise it was queued or dropped.
  bool try_send(const Udp& udp);
  void retry_backlog();
  void check_links();
  void announce();
  void ask_for(uint32_t ip);

  std::vector<Device> devices_;
  const Clock& clock_;
  Subnet subnet_;
  PortRange ports_;
  size_t max_payload_bytes_;
  bool announces_;

  Neighbours neighbours_;
  Backlog backlog_;
  std::vector<Udp> received_;
  std::vector<Sighting> sightings_;
  uint64_t dropped_ = 0;

  Instant now_;  // Read once a burst, not once a packet.
  Instant retry_at_;
  Instant check_links_at_;
  Instant announce_at_ = kNever;
  unsigned announced_ = 0;
};

}  // namespace ikada::dpdk
