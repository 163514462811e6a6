#include "dataplane/dpdk/ethdev_nic.h"

#include <gtest/gtest.h>

#include "base/limits.h"
#include "tests/dataplane/dpdk/own_process.h"

namespace ikada::dpdk {
namespace {

// DPDK's ring device hands back what it was sent, and holds this many frames.
constexpr size_t kRingFrames = 1023;

void on_loopback(const std::function<void(Nic&)>& test) {
  in_own_process([&] {
    auto device = Ethdev::open({.devices = {"net_ring0"}, .huge_pages = false}, kMaxMtu, {});
    ASSERT_TRUE(device) << device.error().message;
    EthdevNic nic(std::move(device->front()), 0);
    test(nic);
  });
}

void send(Nic& nic, Bytes frame) {
  const MutableBytes buffer = nic.append(frame.size(), Offload::kNone);
  ASSERT_EQ(buffer.size(), frame.size());
  copy_bytes(buffer.data(), frame);
}

size_t drain(Nic& nic) {
  size_t total = 0;
  while (const size_t count = nic.receive().size()) total += count;
  return total;
}

TEST(EthdevNic, AJumboFrameStaysIntactUntilTheNextReceive) {
  on_loopback([](Nic& nic) {
    const std::string jumbo(kMaxMtu + 14, 'j');
    send(nic, jumbo);
    nic.flush();
    const auto burst = nic.receive();
    for (size_t i = 0; i < kRingFrames; ++i) send(nic, "would overwrite a freed buffer");
    ASSERT_EQ(burst.size(), 1U);
    EXPECT_EQ(burst[0].bytes, jumbo);
  });
}

// The rounds send, and drop, several times as many frames as the pool has buffers.
TEST(EthdevNic, AFullDeviceCostsFramesButNeitherBlocksNorLeaks) {
  on_loopback([](Nic& nic) {
    for (size_t round = 1; round <= 32; ++round) {
      for (size_t i = 0; i < kRingFrames + 1000; ++i) ASSERT_NO_FATAL_FAILURE(send(nic, "frame"));
      nic.flush();
      ASSERT_EQ(nic.dropped(), round * 1000);
      ASSERT_EQ(drain(nic), kRingFrames);
    }
  });
}

}  // namespace
}  // namespace ikada::dpdk
