#include "tests/dataplane/dpdk/model_frames.h"

#include <algorithm>

namespace ikada::dpdk::model {
namespace {

std::string byte(size_t value) { return {static_cast<char>(value)}; }
std::string be32(uint32_t value) { return be16(value >> 16) + be16(value); }
std::string text(const Mac& mac) { return {mac.begin(), mac.end()}; }

std::string ethernet(const Mac& from, const Mac& to, uint16_t type, const std::string& payload) {
  std::string frame = text(to) + text(from) + be16(type) + payload;
  frame.resize(std::max<size_t>(frame.size(), 60));
  return frame;
}

}  // namespace

std::string be16(size_t value) { return byte(value >> 8) + byte(value); }

uint16_t checksum(Bytes bytes) {
  uint32_t sum = 0;
  for (size_t i = 0; i < bytes.size(); ++i) {
    sum += static_cast<uint8_t>(bytes[i]) * (i % 2 == 0 ? 256 : 1);
    if (sum > 0xffff) sum -= 0xffff;
  }
  return static_cast<uint16_t>(~sum);
}

std::string random_bytes(Random& random, size_t size) {
  std::string bytes(size, 0);
  std::ranges::generate(bytes, [&] { return static_cast<char>(random.next()); });
  return bytes;
}

std::string arp(uint16_t operation, const Host& from, const Host& to) {
  return ethernet(from.mac, to.mac == Mac{} ? kBroadcastMac : to.mac, 0x0806,
                  be16(1) + be16(0x0800) + byte(6) + byte(4) + be16(operation) + text(from.mac) +
                      be32(from.ip) + text(to.mac) + be32(to.ip));
}

std::string who_has(uint32_t ip, const Host& asker) { return arp(kRequest, asker, {Mac{}, ip}); }

std::string ipv4(const Host& from, const Host& to, uint8_t protocol, Bytes payload,
                 const IpFields& fields) {
  const size_t header_bytes = 20 + fields.options.size();
  std::string header = byte(0x40 + header_bytes / 4) + byte(0) +
                       be16(header_bytes + payload.size()) + be16(0) + be16(fields.fragment) +
                       byte(64) + byte(protocol) + be16(0) + be32(from.ip) + be32(to.ip) +
                       fields.options;
  header.replace(10, 2, be16(checksum(header)));
  return ethernet(from.mac, to.mac, 0x0800, header.append(payload));
}

std::string echo(uint8_t type, const Host& from, const Host& to, Bytes body) {
  std::string message = (byte(type) + byte(0) + be16(0)).append(body);
  message.replace(2, 2, be16(checksum(message)));
  return ipv4(from, to, 1, message);
}

std::string udp(const Host& from, uint16_t from_port, const Host& to, uint16_t to_port,
                Bytes payload, const IpFields& fields) {
  const std::string length = be16(8 + payload.size());
  std::string datagram = (be16(from_port) + be16(to_port) + length + be16(0)).append(payload);
  const uint16_t sum = checksum(be32(from.ip) + be32(to.ip) + be16(17) + length + datagram);
  datagram.replace(6, 2, be16(sum == 0 ? 0xffff : sum));
  return ipv4(from, to, 17, datagram, fields);
}

}  // namespace ikada::dpdk::model
