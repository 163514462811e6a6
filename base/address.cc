#include "base/address.h"

#include <arpa/inet.h>

#include <array>
#include <charconv>

namespace ikada {

Expected<uint32_t> parse_ip(std::string_view text) {
  const std::string terminated(text);
  in_addr ip{};
  if (inet_pton(AF_INET, terminated.c_str(), &ip) != 1) {
    return fail("'" + terminated + "' is not an IPv4 address such as 127.0.0.1");
  }
  return ntohl(ip.s_addr);
}

Expected<Address> parse_address(std::string_view text) {
  const size_t colon = text.rfind(':');
  if (colon == std::string_view::npos) {
    return fail("'" + std::string(text) + "' has no port; write IP:PORT, such as 127.0.0.1:7400");
  }
  const auto ip = parse_ip(text.substr(0, colon));
  if (!ip) return fail(ip);

  const std::string_view digits = text.substr(colon + 1);
  uint16_t port = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), port);
  if (error != std::errc{} || end != digits.end() || port == 0) {
    return fail("'" + std::string(digits) + "' is not a port from 1 to 65535");
  }
  return Address{*ip, port};
}

std::string ip_to_string(uint32_t ip) {
  const in_addr network_order{htonl(ip)};
  std::array<char, INET_ADDRSTRLEN> text{};
  return inet_ntop(AF_INET, &network_order, text.data(), text.size());
}

std::string to_string(Address address) {
  return ip_to_string(address.ip) + ":" + std::to_string(address.port);
}

}  // namespace ikada
