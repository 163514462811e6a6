#include "dataplane/dpdk/ethdev_nic.h"

#include <gtest/gtest.h>
#include <rte_ethdev.h>

#include "base/limits.h"
#include "tests/dataplane/dpdk/own_process.h"

namespace ikada::dpdk {
namespace {

// DPDK's ring device hands back what it was sent, and holds this many frames.
constexpr size_t kRingFrames = 1023;

// The only device and pool of the test's process.
constexpr uint16_t kPort = 0;
rte_mempool* pool() { return rte_mempool_lookup("frames0.0"); }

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

TEST(EthdevNic, AFrameThatArrivesInSeveralBuffersIsJoined) {
  on_loopback([](Nic& nic) {
    std::string whole;
    rte_mbuf* chain = nullptr;
    for (const std::string& piece : {std::string(8192, 'a'), std::string(822, 'b')}) {
      rte_mbuf* buffer = rte_pktmbuf_alloc(pool());
      copy_bytes(rte_pktmbuf_append(buffer, static_cast<uint16_t>(piece.size())), piece);
      if (chain != nullptr) rte_pktmbuf_chain(chain, buffer);
      if (chain == nullptr) chain = buffer;
      whole += piece;
    }
    ASSERT_EQ(rte_eth_tx_burst(kPort, 0, &chain, 1), 1);
    const auto burst = nic.receive();
    ASSERT_EQ(burst.size(), 1U);
    EXPECT_EQ(burst[0].bytes, whole);
    EXPECT_EQ(drain(nic), 0U);
    EXPECT_EQ(rte_mempool_in_use_count(pool()), 0U);
  });
}

TEST(EthdevNic, FramesBeyondAFullRingWaitTheirTurnUpToALimit) {
  on_loopback([](Nic& nic) {
    constexpr size_t kFrames = kRingFrames + kSendBacklog;
    for (size_t i = 0; i < kFrames; ++i) ASSERT_NO_FATAL_FAILURE(send(nic, std::to_string(i)));
    EXPECT_TRUE(nic.append(1, Offload::kNone).empty());
    for (size_t next = 0; next < kFrames; nic.flush()) {
      nic.check_link({});
      const auto burst = nic.receive();
      ASSERT_FALSE(burst.empty()) << next;
      for (const Frame& frame : burst) ASSERT_EQ(frame.bytes, std::to_string(next++));
    }
    EXPECT_EQ(drain(nic), 0U);
    EXPECT_EQ(nic.dropped(), 0U);
    EXPECT_EQ(rte_mempool_in_use_count(pool()), 0U);
  });
}

// The rounds send, and drop, several times as many frames as the pool has buffers.
TEST(EthdevNic, FramesForADeviceThatHasStoppedTakingThemAreDroppedWithoutALeak) {
  on_loopback([](Nic& nic) {
    for (size_t round = 1; round <= 32; ++round) {
      for (size_t i = 0; i < kRingFrames + 1000; ++i) ASSERT_NO_FATAL_FAILURE(send(nic, "frame"));
      for (int check = 0; check < 2; ++check) {
        nic.flush();
        nic.check_link({});
      }
      ASSERT_EQ(nic.dropped(), round * 1000);
      ASSERT_EQ(drain(nic), kRingFrames);
    }
  });
}

TEST(EthdevNic, ALinkThatDeliversIsUpWhateverTheDriverSays) {
  on_loopback([](Nic& nic) {
    ASSERT_EQ(rte_eth_dev_set_link_down(kPort), 0);
    EXPECT_FALSE(nic.check_link({}));
    send(nic, "frame");
    nic.flush();
    ASSERT_EQ(drain(nic), 1U);
    EXPECT_TRUE(nic.check_link({}));
    EXPECT_FALSE(nic.check_link({}));
  });
}

// Stands in for a driver that takes this many buffers for each receive descriptor, while they last.
struct GreedyDriver {
  void fill(rte_mempool* from, size_t descriptors) {
    for (rte_mbuf* buffer : std::exchange(held, {})) rte_pktmbuf_free(buffer);
    while (held.size() < rings * descriptors && rte_mempool_avail_count(from) > 0) {
      held.push_back(rte_pktmbuf_alloc(from));
    }
  }

  size_t rings = 0;
  std::vector<rte_mbuf*> held;
} greedy_driver;

TEST(EthdevNic, ADriverThatFillsTwoReceiveRingsLeavesBuffersForSending) {
  greedy_driver.rings = 2;
  on_loopback([](Nic& nic) {
    EXPECT_EQ(greedy_driver.held.size(), kReceiveDescriptors);
    for (size_t i = 0; i < kRingFrames + kSendBacklog; ++i) ASSERT_NO_FATAL_FAILURE(send(nic, "x"));
  });
  greedy_driver.rings = 0;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names
extern "C" {
decltype(rte_eth_rx_queue_setup) __real_rte_eth_rx_queue_setup;

int __wrap_rte_eth_rx_queue_setup(uint16_t port, uint16_t queue, uint16_t descriptors,
                                  unsigned numa_node, const rte_eth_rxconf* config,
                                  rte_mempool* buffers) {
  greedy_driver.fill(buffers, descriptors);
  return __real_rte_eth_rx_queue_setup(port, queue, descriptors, numa_node, config, buffers);
}
}
// NOLINTEND(bugprone-reserved-identifier)

}  // namespace ikada::dpdk
