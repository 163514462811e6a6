#pragma once

#include <string>

#include "base/random.h"
#include "dataplane/dpdk/ip/frames.h"

// Frames built a byte at a time from the RFCs, with none of the stack's code, to compare it with.
namespace ikada::dpdk::model {

constexpr size_t kIpOffset = 14;
constexpr size_t kUdpOffset = 34;
constexpr size_t kUdpChecksumOffset = 40;
constexpr size_t kPayloadOffset = 42;

constexpr uint16_t kRequest = 1;
constexpr uint16_t kReply = 2;
constexpr uint8_t kEchoRequest = 8;
constexpr uint8_t kEchoReply = 0;

// The host 198.18.0.`number`.
constexpr Host host(uint8_t number) { return {{2, 0, 0, 0, 0, number}, 0xc612'0000U + number}; }

struct IpFields {
  uint16_t fragment = 0x4000;
  std::string options;
};

std::string be16(size_t value);
uint16_t checksum(Bytes bytes);
std::string random_bytes(Random& random, size_t size);

std::string arp(uint16_t operation, const Host& from, const Host& to);
std::string who_has(uint32_t ip, const Host& asker);
std::string ipv4(const Host& from, const Host& to, uint8_t protocol, Bytes payload,
                 const IpFields& fields = {});
std::string echo(uint8_t type, const Host& from, const Host& to, Bytes body);
std::string udp(const Host& from, uint16_t from_port, const Host& to, uint16_t to_port,
                Bytes payload, const IpFields& fields = {});

}  // namespace ikada::dpdk::model

namespace ikada::dpdk {

// The host under test, and its neighbour.
constexpr Host kSelf = model::host(1);
constexpr Host kPeer = model::host(2);

}  // namespace ikada::dpdk
