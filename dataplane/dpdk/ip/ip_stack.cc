#include "dataplane/dpdk/ip/ip_stack.h"

#include <utility>

#include "base/assert.h"
#include "base/limits.h"

namespace ikada::dpdk {
namespace {

constexpr Duration kBacklogInterval = 10ms;

// An echo's identifier and sequence number, the rest of a header as long as UDP's.
constexpr size_t kEchoFieldsBytes = 4;

}  // namespace

IpStack::IpStack(std::vector<std::unique_ptr<Nic>> nics, const Subnet& subnet, PortRange ports,
                 size_t mtu, const Clock& clock, bool announces)
    : clock_(clock),
      subnet_(subnet),
      ports_(ports),
      max_payload_bytes_(mtu - kIpAndUdpHeaderBytes),
      announces_(announces),
      backlog_(max_payload_bytes_),
      now_(clock.now()),
      retry_at_(now_) {
  for (std::unique_ptr<Nic>& nic : nics) {
    const Host self{nic->mac(), subnet.own_ip()};
    devices_.push_back({std::move(nic), self, static_cast<uint8_t>(devices_.size())});
  }
  received_.reserve(devices_.size() * Nic::kBurst);
  sightings_.reserve(received_.capacity());
  check_links();
}

std::span<const Udp> IpStack::receive() {
  now_ = clock_.now();
  if (now_ >= check_links_at_) check_links();
  received_.clear();
  sightings_.clear();
  for (const Device& device : devices_) {
    for (const Frame& frame : device.nic->receive()) {
      const auto take = [&](const auto& packet) { return handle(device, packet); };
      if (!std::visit(take, parse_frame(frame, device.self))) ++dropped_;
    }
  }
  if (now_ >= announce_at_) announce();
  if (now_ >= retry_at_) retry_backlog();
  // The caller knows nothing of ARP, ping or a full send ring, and might not flush for them.
  flush();
  return received_;
}

void IpStack::send(uint16_t from_port, Address to, Bytes payload) {
  IKADA_ASSERT(!payload.empty() && payload.size() <= max_payload_bytes_);
  const Udp udp{{subnet_.own_ip(), from_port}, to, payload};
  if (!try_send(udp)) backlog_.push(udp, now_);
}

void IpStack::flush() {
  for (const Device& device : devices_) device.nic->flush();
}

uint64_t IpStack::dropped() const {
  uint64_t total = dropped_ + backlog_.dropped();
  for (const Device& device : devices_) total += device.nic->dropped();
  return total;
}

// As in RFC 826: any packet updates a known neighbour, but only one meant for this host adds one.
void IpStack::learn(const Sighting& sighting) {
  if (!sighting.for_self && !neighbours_.contains(sighting.ip)) return;
  neighbours_.learn(sighting.ip, sighting.path, now_);
  // At once, or a later send() would overtake what has been waiting.
  retry_backlog();
}

void IpStack::confirm(const Udp& udp) {
  if (const std::optional<uint32_t> neighbour = subnet_.next_hop(udp.from.ip)) {
    neighbours_.confirm(*neighbour, {udp.last_hop, udp.device}, now_);
  }
}

bool IpStack::handle(const Device& device, const Arp& arp) {
  const bool for_self = arp.target_ip == device.self.ip;
  if (subnet_.next_hop(arp.sender.ip) == arp.sender.ip) {
    sightings_.push_back({arp.sender.ip, {arp.sender.mac, device.number}, for_self});
    learn(sightings_.back());
  }
  // Two hosts that were given one address must not answer each other's announcements.
  if (!for_self || !arp.is_request || arp.sender.ip == device.self.ip) return true;
  return append_arp_reply(*device.nic, device.self, arp.sender);
}

bool IpStack::handle(const Device& device, const EchoRequest& request) {
  const bool reply_fits = request.body.size() <= kEchoFieldsBytes + max_payload_bytes_;
  return reply_fits && subnet_.is_other_host(request.sender.ip) &&
         append_echo_reply(*device.nic, device.self, request);
}

bool IpStack::handle(const Device& device, Udp udp) {
  if (!ports_.contains(udp.to.port) || udp.payload.empty()) return false;
  udp.device = device.number;
  // A burst tends to come from one host, which needs to be looked at only once.
  if (received_.empty() || received_.back().from.ip != udp.from.ip) {
    if (!subnet_.is_other_host(udp.from.ip)) return false;
    confirm(udp);
  }
  received_.push_back(udp);
  return true;
}

bool IpStack::try_send(const Udp& udp) {
  const std::optional<uint32_t> next_hop = subnet_.next_hop(udp.to.ip);
  if (!next_hop) {
    ++dropped_;
    return true;
  }
  const auto [path, ask] = neighbours_.resolve(*next_hop, now_);
  if (ask) ask_for(*next_hop);
  if (!path) return false;
  const Device& device = devices_[path->device];
  if (!device.link_up || !append_udp(*device.nic, device.self.mac, path->mac, udp)) ++dropped_;
  return true;
}

void IpStack::retry_backlog() {
  backlog_.offer(now_, [this](const Udp& udp) { return try_send(udp); });
  retry_at_ = now_ + kBacklogInterval;
}

// A link that comes back may lead to another switch port, or to a host that has started afresh.
void IpStack::check_links() {
  for (Device& device : devices_) {
    const bool was_up = std::exchange(device.link_up, device.nic->check_link(now_));
    if (announces_ && device.link_up && !was_up) {
      announce_at_ = now_;
      announced_ = 0;
    }
  }
  check_links_at_ = now_ + kLinkCheckInterval;
}

// Without this, neighbours keep sending to the device that had the address before (RFC 5227).
void IpStack::announce() {
  ask_for(subnet_.own_ip());
  announce_at_ = ++announced_ < kAnnouncements ? now_ + kAnnounceInterval : kNever;
}

void IpStack::ask_for(uint32_t ip) {
  for (const Device& device : devices_) {
    if (device.link_up && !append_arp_request(*device.nic, device.self, ip)) ++dropped_;
  }
}

}  // namespace ikada::dpdk
