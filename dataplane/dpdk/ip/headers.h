#pragma once

#include <array>
#include <concepts>
#include <cstdint>

#include "base/limits.h"
#include "dataplane/dpdk/ip/nic.h"

// The headers as they are on the wire. Checksum fields stay in memory order; see Checksum.
namespace ikada::dpdk {

// A number in network byte order, at any alignment.
template <std::unsigned_integral T>
class BigEndian {
 public:
  BigEndian() = default;
  explicit BigEndian(T value) : bytes_(std::bit_cast<Raw>(std::byteswap(value))) {}

  T get() const { return std::byteswap(std::bit_cast<T>(bytes_)); }

 private:
  using Raw = std::array<uint8_t, sizeof(T)>;

  Raw bytes_;
};

using Be16 = BigEndian<uint16_t>;
using Be32 = BigEndian<uint32_t>;

struct EthernetHeader {
  static constexpr uint16_t kIpv4 = 0x0800;
  static constexpr uint16_t kArp = 0x0806;

  Mac destination;
  Mac source;
  Be16 type;
};

// RFC 826.
struct ArpHeader {
  // Hardware type and protocol type, then the sizes of their addresses.
  static constexpr std::array<uint8_t, 6> kIpv4OverEthernet{0x00, 0x01, 0x08, 0x00, 6, 4};
  static constexpr uint16_t kRequest = 1;
  static constexpr uint16_t kReply = 2;

  std::array<uint8_t, 6> format;
  Be16 operation;
  Mac sender_mac;
  Be32 sender_ip;
  Mac target_mac;
  Be32 target_ip;
};

// RFC 791.
struct Ipv4Header {
  static constexpr uint8_t kIcmp = 1;
  static constexpr uint8_t kUdp = 17;
  static constexpr uint16_t kDontFragment = 0x4000;
  static constexpr uint16_t kMoreFragmentsAndOffset = 0x3fff;

  uint8_t version_and_words;
  uint8_t service;
  Be16 total_bytes;
  Be16 identification;
  Be16 fragment;
  uint8_t time_to_live;
  uint8_t protocol;
  uint16_t checksum;
  Be32 source;
  Be32 destination;

  unsigned version() const { return version_and_words >> 4; }
  size_t header_bytes() const { return (version_and_words & 0xf) * sizeof(uint32_t); }
};

// RFC 792.
struct IcmpHeader {
  static constexpr uint8_t kEchoReply = 0;
  static constexpr uint8_t kEchoRequest = 8;

  uint8_t type;
  uint8_t code;
  uint16_t checksum;
};

// RFC 768.
struct UdpHeader {
  static constexpr uint16_t kNoChecksum = 0;

  Be16 source_port;
  Be16 destination_port;
  Be16 total_bytes;
  uint16_t checksum;
};

// Never sent, but covered by the UDP checksum.
struct UdpPseudoHeader {
  Be32 source;
  Be32 destination;
  Be16 protocol;
  Be16 total_bytes;
};

static_assert(sizeof(EthernetHeader) == 14 && sizeof(ArpHeader) == 28);
static_assert(sizeof(Ipv4Header) == 20 && sizeof(IcmpHeader) == 4);
static_assert(sizeof(UdpHeader) == 8 && sizeof(UdpPseudoHeader) == 12);
static_assert(sizeof(Ipv4Header) + sizeof(UdpHeader) == kIpAndUdpHeaderBytes);

}  // namespace ikada::dpdk
