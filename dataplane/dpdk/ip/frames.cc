#include "dataplane/dpdk/ip/frames.h"

#include <algorithm>
#include <optional>

#include "dataplane/dpdk/ip/checksum.h"
#include "dataplane/dpdk/ip/headers.h"

namespace ikada::dpdk {
namespace {

constexpr size_t kMinFrameBytes = 60;
constexpr size_t kMinEchoBodyBytes = 4;
constexpr uint8_t kVersion4WithoutOptions = 0x45;
constexpr uint8_t kTimeToLive = 64;

template <Plain Header>
std::optional<Header> peek(Bytes bytes) {
  if (bytes.size() < sizeof(Header)) return std::nullopt;
  return load<Header>(&bytes.front());
}

bool is_unicast(const Mac& mac) { return (mac[0] & 1) == 0 && mac != Mac{}; }

Checksum pseudo_header_sum(const Ipv4Header& ip, const UdpHeader& udp) {
  const UdpPseudoHeader pseudo{ip.source, ip.destination, Be16(Ipv4Header::kUdp), udp.total_bytes};
  return Checksum().add(bytes_of(pseudo));
}

Packet parse_arp(Bytes bytes) {
  const auto arp = peek<ArpHeader>(bytes);
  if (!arp || arp->format != ArpHeader::kIpv4OverEthernet) return Unusable{};
  const uint16_t operation = arp->operation.get();
  if (operation != ArpHeader::kRequest && operation != ArpHeader::kReply) return Unusable{};
  if (!is_unicast(arp->sender_mac)) return Unusable{};
  return Arp{.is_request = operation == ArpHeader::kRequest,
             .sender = {arp->sender_mac, arp->sender_ip.get()},
             .target_ip = arp->target_ip.get()};
}

Packet parse_icmp(Bytes bytes, const Host& sender) {
  if (bytes.size() < sizeof(IcmpHeader) + kMinEchoBodyBytes) return Unusable{};
  const auto icmp = load<IcmpHeader>(&bytes.front());
  if (icmp.type != IcmpHeader::kEchoRequest || icmp.code != 0) return Unusable{};
  if (!Checksum().add(bytes).verifies()) return Unusable{};
  return EchoRequest{sender, bytes.substr(sizeof icmp)};
}

Packet parse_udp(Bytes bytes, const Mac& source, const Ipv4Header& ip, bool verified) {
  const auto udp = peek<UdpHeader>(bytes);
  if (!udp || udp->total_bytes.get() != bytes.size()) return Unusable{};
  const bool needs_check = !verified && udp->checksum != UdpHeader::kNoChecksum;
  if (needs_check && !pseudo_header_sum(ip, *udp).add(bytes).verifies()) return Unusable{};
  return Udp{.from = {ip.source.get(), udp->source_port.get()},
             .to = {ip.destination.get(), udp->destination_port.get()},
             .payload = bytes.substr(sizeof(UdpHeader)),
             .last_hop = source};
}

// What follows the header and its options, without the frame's padding.
std::optional<Bytes> ipv4_payload(Bytes bytes, const Ipv4Header& ip) {
  const size_t header_bytes = ip.header_bytes();
  const size_t total_bytes = ip.total_bytes.get();
  if (ip.version() != 4 || header_bytes < sizeof ip) return std::nullopt;
  if (total_bytes < header_bytes || total_bytes > bytes.size()) return std::nullopt;
  if (!Checksum().add(bytes.substr(0, header_bytes)).verifies()) return std::nullopt;
  if ((ip.fragment.get() & Ipv4Header::kMoreFragmentsAndOffset) != 0) return std::nullopt;
  return bytes.substr(header_bytes, total_bytes - header_bytes);
}

Packet parse_ipv4(Bytes bytes, const Mac& source, uint32_t own_ip, bool verified) {
  const auto ip = peek<Ipv4Header>(bytes);
  if (!ip || ip->destination.get() != own_ip) return Unusable{};
  const auto payload = ipv4_payload(bytes, *ip);
  if (!payload) return Unusable{};
  if (ip->protocol == Ipv4Header::kUdp) return parse_udp(*payload, source, *ip, verified);
  if (ip->protocol == Ipv4Header::kIcmp) return parse_icmp(*payload, {source, ip->source.get()});
  return Unusable{};
}

// With fragmentation forbidden, the identification has no use and may stay zero (RFC 6864).
Ipv4Header ipv4_header(uint32_t from, uint32_t to, uint8_t protocol, size_t payload_bytes) {
  Ipv4Header ip{.version_and_words = kVersion4WithoutOptions,
                .total_bytes = Be16(static_cast<uint16_t>(sizeof(Ipv4Header) + payload_bytes)),
                .fragment = Be16(Ipv4Header::kDontFragment),
                .time_to_live = kTimeToLive,
                .protocol = protocol,
                .source = Be32(from),
                .destination = Be32(to)};
  ip.checksum = Checksum().add(bytes_of(ip)).field();
  return ip;
}

uint16_t udp_checksum(const Ipv4Header& ip, const UdpHeader& udp, Bytes payload, Offload offload) {
  if (offload == Offload::kSkipUdpChecksum) return UdpHeader::kNoChecksum;
  Checksum checksum = pseudo_header_sum(ip, udp);
  // A device continues from the sum of the pseudo-header.
  if (offload == Offload::kUdpChecksum) return checksum.sum();
  const uint16_t field = checksum.add(bytes_of(udp)).add(payload).field();
  return field == UdpHeader::kNoChecksum ? 0xffff : field;
}

template <std::same_as<Bytes>... Pieces>
bool append_frame(Nic& nic, Offload offload, Pieces... pieces) {
  const MutableBytes frame = nic.append(std::max((pieces.size() + ...), kMinFrameBytes), offload);
  if (frame.empty()) return false;
  char* end = frame.data();
  ((end = copy_bytes(end, pieces)), ...);
  // Buffers are reused, so padding left as it is would leak bytes of an earlier frame.
  std::fill(end, frame.data() + frame.size(), 0);
  return true;
}

bool append_arp(Nic& nic, uint16_t operation, const Host& self, const Host& target) {
  const Mac& destination = operation == ArpHeader::kRequest ? kBroadcastMac : target.mac;
  const EthernetHeader ethernet{destination, self.mac, Be16(EthernetHeader::kArp)};
  const ArpHeader arp{.format = ArpHeader::kIpv4OverEthernet,
                      .operation = Be16(operation),
                      .sender_mac = self.mac,
                      .sender_ip = Be32(self.ip),
                      .target_mac = target.mac,
                      .target_ip = Be32(target.ip)};
  return append_frame(nic, Offload::kNone, bytes_of(ethernet), bytes_of(arp));
}

}  // namespace

Packet parse_frame(const Frame& frame, const Host& self) {
  const auto ethernet = peek<EthernetHeader>(frame.bytes);
  if (!ethernet || !is_unicast(ethernet->source)) return Unusable{};
  const Bytes payload = frame.bytes.substr(sizeof(EthernetHeader));
  const uint16_t type = ethernet->type.get();
  const bool to_self = ethernet->destination == self.mac;
  if (type == EthernetHeader::kIpv4 && to_self) {
    return parse_ipv4(payload, ethernet->source, self.ip, frame.udp_checksum_verified);
  }
  if (type == EthernetHeader::kArp && (to_self || ethernet->destination == kBroadcastMac)) {
    return parse_arp(payload);
  }
  return Unusable{};
}

bool append_arp_request(Nic& nic, const Host& self, uint32_t wanted_ip) {
  return append_arp(nic, ArpHeader::kRequest, self, {Mac{}, wanted_ip});
}

bool append_arp_reply(Nic& nic, const Host& self, const Host& asker) {
  return append_arp(nic, ArpHeader::kReply, self, asker);
}

bool append_echo_reply(Nic& nic, const Host& self, const EchoRequest& request) {
  const EthernetHeader ethernet{request.sender.mac, self.mac, Be16(EthernetHeader::kIpv4)};
  const Ipv4Header ip = ipv4_header(self.ip, request.sender.ip, Ipv4Header::kIcmp,
                                    sizeof(IcmpHeader) + request.body.size());
  IcmpHeader icmp{.type = IcmpHeader::kEchoReply};
  icmp.checksum = Checksum().add(bytes_of(icmp)).add(request.body).field();
  return append_frame(nic, Offload::kNone, bytes_of(ethernet), bytes_of(ip), bytes_of(icmp),
                      request.body);
}

bool append_udp(Nic& nic, const Mac& self, const Mac& next_hop, const Udp& udp) {
  const auto total_bytes = static_cast<uint16_t>(sizeof(UdpHeader) + udp.payload.size());
  const Offload offload = nic.offload();
  const EthernetHeader ethernet{next_hop, self, Be16(EthernetHeader::kIpv4)};
  const Ipv4Header ip = ipv4_header(udp.from.ip, udp.to.ip, Ipv4Header::kUdp, total_bytes);
  UdpHeader header{Be16(udp.from.port), Be16(udp.to.port), Be16(total_bytes)};
  header.checksum = udp_checksum(ip, header, udp.payload, offload);
  return append_frame(nic, offload, bytes_of(ethernet), bytes_of(ip), bytes_of(header),
                      udp.payload);
}

}  // namespace ikada::dpdk
