#include "dataplane/dpdk/ip/neighbours.h"

#include <gmock/gmock.h>

#include "tests/dataplane/dpdk/model_frames.h"

namespace ikada::dpdk {
namespace {

constexpr Instant kStart;

TEST(Neighbours, ASilentHostIsAskedLessAndLessOftenDownToOnceASecond) {
  Neighbours neighbours;
  std::vector<int> asked_ms;
  for (int ms = 0; ms < 4000; ++ms) {
    if (neighbours.resolve(kPeer.ip, kStart + ms * 1ms).ask) asked_ms.push_back(ms);
  }
  EXPECT_THAT(asked_ms, testing::ElementsAre(0, 50, 150, 350, 750, 1550, 2550, 3550));
}

TEST(Neighbours, AFloodOfNewcomersDisplacesIdleEntriesAndNotBusyOnes) {
  Neighbours neighbours;
  const Host idle = model::host(3);
  Instant now = kStart;
  neighbours.learn(idle.ip, {idle.mac}, now);
  neighbours.learn(kPeer.ip, {kPeer.mac}, now);
  for (uint32_t i = 1; i <= 4 * Neighbours::kCapacity; ++i) {
    neighbours.learn(idle.ip + i, {idle.mac}, now += 1us);
    ASSERT_EQ(neighbours.resolve(kPeer.ip, now).path, Path{kPeer.mac});
  }
  EXPECT_FALSE(neighbours.contains(idle.ip));
}

TEST(Neighbours, HostsNumberedAlikeInManyRacksAllFit) {
  Neighbours neighbours;
  const auto ip_of = [](uint32_t i) { return kPeer.ip + i / 4 * 256 + i % 4; };
  for (uint32_t i = 0; i < 1024; ++i) neighbours.learn(ip_of(i), {kPeer.mac}, kStart);
  for (uint32_t i = 0; i < 1024; ++i) ASSERT_TRUE(neighbours.contains(ip_of(i))) << i;
}

}  // namespace
}  // namespace ikada::dpdk
