#include "dataplane/dpdk/ip/subnet.h"

#include <gmock/gmock.h>

#include "base/address.h"

namespace ikada::dpdk {
namespace {

using testing::HasSubstr;

uint32_t ip(std::string_view text) { return parse_ip(text).value(); }

Expected<Subnet> make(std::string_view own, std::string_view netmask, std::string_view gateway) {
  return Subnet::make(ip(own), ip(netmask),
                      gateway.empty() ? std::nullopt : std::optional(ip(gateway)));
}

std::string refusal(const Expected<Subnet>& subnet) { return subnet ? "" : subnet.error().message; }

TEST(Subnet, NeighboursAreReachedDirectlyAndOthersThroughTheGateway) {
  const Subnet subnet = make("198.18.0.1", "255.255.255.0", "198.18.0.254").value();
  EXPECT_EQ(subnet.next_hop(ip("198.18.0.2")), ip("198.18.0.2"));
  EXPECT_EQ(subnet.next_hop(ip("198.18.1.255")), ip("198.18.0.254"));
}

TEST(Subnet, WithoutAGatewayOtherSubnetsAreOutOfReach) {
  EXPECT_EQ(make("198.18.0.1", "255.255.255.0", "").value().next_hop(ip("198.18.1.2")),
            std::nullopt);
}

TEST(Subnet, OnlyAnotherSingleHostHasANextHop) {
  const Subnet subnet = make("198.18.0.1", "255.255.255.0", "198.18.0.254").value();
  for (const char* text :
       {"198.18.0.1", "198.18.0.255", "0.0.0.0", "127.0.0.1", "224.0.0.1", "255.255.255.255"}) {
    EXPECT_EQ(subnet.next_hop(ip(text)), std::nullopt) << text;
  }
}

TEST(Subnet, BothAddressesOfAPointToPointLinkAreHosts) {
  EXPECT_EQ(make("198.18.0.0", "255.255.255.254", "").value().next_hop(ip("198.18.0.1")),
            ip("198.18.0.1"));
}

TEST(Subnet, ImpossibleSettingsAreRefused) {
  EXPECT_THAT(refusal(make("198.18.0.1", "255.0.255.0", "")), HasSubstr("not a netmask"));
  EXPECT_THAT(refusal(make("127.0.0.1", "255.255.255.0", "")), HasSubstr("host address"));
  EXPECT_THAT(refusal(make("198.18.0.255", "255.255.255.0", "")), HasSubstr("host address"));
  EXPECT_THAT(refusal(make("198.18.0.1", "255.255.255.0", "198.18.1.1")), HasSubstr("gateway"));
  EXPECT_THAT(refusal(make("198.18.0.1", "255.255.255.0", "198.18.0.1")), HasSubstr("gateway"));
}

}  // namespace
}  // namespace ikada::dpdk
