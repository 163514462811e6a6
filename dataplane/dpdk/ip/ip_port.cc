#include "dataplane/dpdk/ip/ip_port.h"

#include "base/assert.h"
#include "base/limits.h"

namespace ikada::dpdk {
namespace {

constexpr Duration kBacklogInterval = 10ms;

// An echo's identifier and sequence number, the rest of a header as long as UDP's.
constexpr size_t kEchoFieldsBytes = 4;

}  // namespace

IpPort::IpPort(std::unique_ptr<Nic> nic, const Subnet& subnet, uint16_t udp_port, size_t mtu,
               const Clock& clock)
    : nic_(std::move(nic)),
      clock_(clock),
      subnet_(subnet),
      self_{nic_->mac(), subnet.own_ip()},
      local_{subnet.own_ip(), udp_port},
      max_payload_bytes_(mtu - kIpAndUdpHeaderBytes),
      backlog_(max_payload_bytes_),
      now_(clock.now()),
      retry_at_(now_),
      announce_at_(now_) {
  received_.reserve(Nic::kBurst);
}

std::span<const Datagram> IpPort::receive() {
  now_ = clock_.now();
  received_.clear();
  for (const Frame& frame : nic_->receive()) {
    const Packet packet = parse_frame(frame, self_);
    if (!std::visit([this](const auto& kind) { return handle(kind); }, packet)) ++dropped_;
  }
  if (now_ >= announce_at_) announce();
  if (now_ >= retry_at_) retry_backlog();
  // The caller knows nothing of ARP and ping, and might not flush for them.
  nic_->flush();
  return received_;
}

void IpPort::send(Address to, Bytes payload) {
  IKADA_ASSERT(!payload.empty() && payload.size() <= max_payload_bytes_);
  if (!try_send(to, payload)) backlog_.push(to, payload, now_);
}

// As in RFC 826: any packet updates a known neighbour, but only one meant for this host adds one.
bool IpPort::handle(const Arp& arp) {
  const bool for_self = arp.target_ip == self_.ip;
  const bool from_neighbour = subnet_.next_hop(arp.sender.ip) == arp.sender.ip;
  if (from_neighbour && (for_self || neighbours_.contains(arp.sender.ip))) {
    neighbours_.learn(arp.sender, now_);
    // At once, or a later send() would overtake what has been waiting.
    retry_backlog();
  }
  // Two hosts that were given one address must not answer each other's announcements.
  if (!for_self || !arp.is_request || arp.sender.ip == self_.ip) return true;
  return append_arp_reply(*nic_, self_, arp.sender);
}

bool IpPort::handle(const EchoRequest& request) {
  const bool reply_fits = request.body.size() <= kEchoFieldsBytes + max_payload_bytes_;
  return reply_fits && subnet_.is_other_host(request.sender.ip) &&
         append_echo_reply(*nic_, self_, request);
}

bool IpPort::handle(const Udp& udp) {
  if (udp.to != local_ || udp.payload.empty() || !subnet_.is_other_host(udp.from.ip)) return false;
  received_.push_back({udp.from, udp.payload});
  return true;
}

bool IpPort::try_send(Address to, Bytes payload) {
  const std::optional<uint32_t> next_hop = subnet_.next_hop(to.ip);
  if (!next_hop) {
    ++dropped_;
    return true;
  }
  const auto [mac, ask] = neighbours_.resolve(*next_hop, now_);
  if (ask) ask_for(*next_hop);
  if (!mac) return false;
  if (!append_udp(*nic_, self_.mac, *mac, {local_, to, payload})) ++dropped_;
  return true;
}

void IpPort::retry_backlog() {
  backlog_.offer(now_, [this](Address to, Bytes payload) { return try_send(to, payload); });
  retry_at_ = now_ + kBacklogInterval;
}

// Without this, neighbours keep sending to the device that had the address before (RFC 5227).
void IpPort::announce() {
  ask_for(self_.ip);
  announce_at_ = ++announced_ < kAnnouncements ? now_ + kAnnounceInterval : kNever;
}

void IpPort::ask_for(uint32_t ip) {
  if (!append_arp_request(*nic_, self_, ip)) ++dropped_;
}

}  // namespace ikada::dpdk
