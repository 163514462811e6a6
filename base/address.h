#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>

#include "base/error.h"

namespace ikada {

// An IPv4 address and a UDP port, both in host byte order.
struct Address {
  uint32_t ip = 0;
  uint16_t port = 0;

  auto operator<=>(const Address&) const = default;
  static auto fields(auto& self) { return std::tie(self.ip, self.port); }
};

[[nodiscard]] Expected<uint32_t> parse_ip(std::string_view text);
[[nodiscard]] Expected<Address> parse_address(std::string_view text);

std::string ip_to_string(uint32_t ip);
std::string to_string(Address address);

}  // namespace ikada
