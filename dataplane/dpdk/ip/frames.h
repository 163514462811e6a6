#pragma once

#include <variant>

#include "base/address.h"
#include "dataplane/dpdk/ip/nic.h"

// Between frames and what they say. Nothing here keeps state.
namespace ikada::dpdk {

struct Host {
  Mac mac{};
  uint32_t ip = 0;
};

// A frame that is malformed, damaged, meant for another host, or of a kind not spoken here.
struct Unusable {};

struct Arp {
  bool is_request;
  Host sender;
  uint32_t target_ip;
};

struct EchoRequest {
  Host sender;
  Bytes body;  // Identifier, sequence number and data, all of which the reply repeats.
};

struct Udp {
  Address from;
  Address to;
  Bytes payload;

  // Of one that has arrived.
  Mac last_hop{};
  uint8_t device = 0;
};

using Packet = std::variant<Unusable, Arp, EchoRequest, Udp>;

// Takes any bytes at all. The views in the result point into `frame`.
[[nodiscard]] Packet parse_frame(const Frame& frame, const Host& self);

// Each of these queues one frame on `nic`, or returns false if it has no room.
[[nodiscard]] bool append_arp_request(Nic& nic, const Host& self, uint32_t wanted_ip);
[[nodiscard]] bool append_arp_reply(Nic& nic, const Host& self, const Host& asker);
[[nodiscard]] bool append_echo_reply(Nic& nic, const Host& self, const EchoRequest& request);
[[nodiscard]] bool append_udp(Nic& nic, const Mac& self, const Mac& next_hop, const Udp& udp);

}  // namespace ikada::dpdk
