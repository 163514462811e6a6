#include <gmock/gmock.h>
#include <rte_ethdev.h>
#include <rte_mbuf.h>
#include <sched.h>

#include <cstdlib>
#include <future>
#include <thread>

#include "base/io/udp_port.h"
#include "base/limits.h"
#include "tests/dataplane/dpdk/model_frames.h"
#include "tests/dataplane/dpdk/open_port.h"
#include "tests/dataplane/dpdk/own_process.h"

// A DPDK port talks to the kernel's own stack, in a network namespace that ends with the test.
namespace ikada::dpdk {
namespace {

constexpr Address kNode{model::host(1).ip, 7400};
constexpr Address kClient{model::host(2).ip, 5000};

// How DPDK is joined to an interface of the kernel's, which is always named "client".
struct Wiring {
  std::string name;
  std::string before_open;
  std::string device;
  std::string after_open;
};

void PrintTo(const Wiring& wiring, std::ostream* out) { *out << wiring.name; }

// A veth leaves checksums to hardware that is not there, unless ethtool tells it otherwise.
const std::string kVeth =
    "ip link add client type veth peer name node && ip link set node up && "
    "ethtool -K client tx off >/dev/null";

const Wiring kAfPacket{"af_packet", kVeth, "net_af_packet0,iface=node,framecnt=4096", "true"};
const Wiring kAfXdp{"af_xdp", kVeth, "net_af_xdp0,iface=node", "true"};

// This driver offers checksum offload in both directions. Both its ends start with one MAC address.
const Wiring kTap{"tap", "true", "net_tap0,iface=client",
                  "ip link set client address 02:00:00:00:00:02 txqueuelen 4096"};

// NOLINTNEXTLINE(bugprone-command-processor): the commands are those of this file
bool shell(const std::string& command) { return std::system(command.c_str()) == 0; }

// Forwarding is inherited from the host, and would echo the node's frames back to it.
bool enter_new_network() {
  return unshare(CLONE_NEWNET) == 0 && shell("echo 0 >/proc/sys/net/ipv4/ip_forward");
}

class KernelPeer : public testing::TestWithParam<Wiring> {
 protected:
  using Payloads = std::vector<std::string>;

  void SetUp() override {
    if (!shell("unshare --net true 2>/dev/null")) GTEST_SKIP() << "network namespaces need root";
  }

  void run(const std::function<void()>& test) {
    in_own_process([&] {
      ASSERT_TRUE(enter_new_network());
      ASSERT_NO_FATAL_FAILURE(connect(GetParam()));
      test();
      node_.reset();
    });
  }

  void connect(const Wiring& wiring) {
    ASSERT_TRUE(shell(wiring.before_open));
    auto node = open_port({.devices = {wiring.device}, .huge_pages = false}, kNode, mtu_,
                          std::nullopt, clock_);
    ASSERT_TRUE(node) << node.error().message;
    node_ = std::move(*node);
    connect_client(wiring);
  }

  void connect_client(const Wiring& wiring) {
    ASSERT_TRUE(shell(wiring.after_open));
    ASSERT_TRUE(shell("ip address add 198.18.0.2/24 dev client && ip link set client up"));
    client_ = UdpPort::open(kClient, mtu_).value();
  }

  // Sends all of `payloads` before anything is received, and returns what arrives.
  Payloads carry(Port& sender, Address from, Port& receiver, Address to, const Payloads& payloads) {
    for (const std::string& payload : payloads) sender.send(to, payload);
    sender.flush();
    Payloads arrived;
    const Instant deadline = clock_.now() + kGiveUpAfter;
    while (arrived.size() < payloads.size() && clock_.now() < deadline) {
      EXPECT_TRUE(sender.receive().empty());
      for (const Datagram& datagram : receiver.receive()) {
        EXPECT_EQ(datagram.from, from);
        arrived.emplace_back(datagram.payload);
      }
    }
    return arrived;
  }

  Payloads to_node(const Payloads& sent) { return carry(*client_, kClient, *node_, kNode, sent); }
  Payloads to_client(const Payloads& sent) { return carry(*node_, kNode, *client_, kClient, sent); }

  // As the layers above do, this sends until something gets through.
  void expect_recovery(Port& sender, Port& receiver, Address to) {
    const Instant deadline = clock_.now() + kGiveUpAfter;
    for (; receiver.receive().empty(); std::this_thread::sleep_for(1ms)) {
      ASSERT_LT(clock_.now(), deadline);
      sender.receive();
      sender.send(to, "again");
      sender.flush();
    }
  }

  size_t mtu_ = kDefaultMtu;
  SteadyClock clock_;
  Random random_{5};
  std::unique_ptr<Port> node_;
  std::unique_ptr<UdpPort> client_;
};

TEST_P(KernelPeer, DatagramsOfEverySizeGoThereAndBack) {
  run([&] {
    for (size_t size = 1; size <= node_->max_payload_bytes(); ++size) {
      const Payloads sent{model::random_bytes(random_, size)};
      ASSERT_EQ(to_client(to_node(sent)), sent) << size;
    }
  });
}

TEST_P(KernelPeer, TheNodeFindsAHostThatHasNotSpoken) {
  run([&] { EXPECT_EQ(to_client({"one", "two"}), (Payloads{"one", "two"})); });
}

TEST_P(KernelPeer, BurstsOfAThousandFullDatagramsArriveWhole) {
  run([&] {
    ASSERT_EQ(to_client(to_node({"resolve"})), Payloads{"resolve"});
    Payloads sent(1000);
    for (int round = 0; round < 10; ++round) {
      for (auto& payload : sent) payload = model::random_bytes(random_, node_->max_payload_bytes());
      std::ranges::sort(sent);
      // The kernel may reorder packets when the sending thread moves to another CPU.
      Payloads echoed = to_client(to_node(sent));
      std::ranges::sort(echoed);
      ASSERT_TRUE(echoed == sent) << echoed.size() << " came back in round " << round;
    }
  });
}

// A port goes on reusing the same few buffers, so any that the device cannot reach would stay
// hidden for hours. Here all but the last of the pool are taken away.
TEST_P(KernelPeer, TheLastBuffersOfThePoolWorkToo) {
  run([&] {
    rte_mempool* pool = rte_mempool_lookup("frames0.0");
    ASSERT_NE(pool, nullptr);
    while (rte_mempool_avail_count(pool) > 1000) ASSERT_NE(rte_pktmbuf_alloc(pool), nullptr);
    EXPECT_EQ(to_client({"hello"}), Payloads{"hello"});
  });
}

TEST_P(KernelPeer, TheNodeRidesOutALinkThatGoesDownUnderLoad) {
  run([&] {
    ASSERT_EQ(to_client(to_node({"before"})), Payloads{"before"});
    ASSERT_TRUE(shell("ip link set client down"));
    for (int i = 0; i < 20'000; ++i) {
      node_->send(kClient, "lost");
      if (i % 100 == 0) node_->receive();
    }
    ASSERT_TRUE(shell("ip link set client up"));
    expect_recovery(*node_, *client_, kClient);
    expect_recovery(*client_, *node_, kNode);
  });
}

TEST_P(KernelPeer, TheNodeFindsAHostThatChangedItsMacWithoutAWord) {
  run([&] {
    ASSERT_EQ(to_client({"before"}), Payloads{"before"});
    ASSERT_TRUE(shell("ip link set client address 02:00:00:00:00:99"));
    expect_recovery(*node_, *client_, kClient);
  });
}

TEST_P(KernelPeer, TheNodeAnswersPing) {
  run([&] {
    auto ping = std::async(std::launch::async, shell, "ping -c1 -w60 -s1472 198.18.0.1 >/dev/null");
    while (ping.wait_for(100us) != std::future_status::ready) node_->receive();
    EXPECT_TRUE(ping.get());
  });
}

TEST(KernelPeerQueues, AnotherNumberOfThemThanOfWorkersIsRefused) {
  if (!shell("unshare --net true 2>/dev/null")) GTEST_SKIP() << "network namespaces need root";
  for (const auto& refusal :
       {std::pair{"1", "2 workers need a pair of queues each, and this device has 1"},
        std::pair{"3", "over 3 queues, of which the workers read 2"}}) {
    in_own_process([&] {
      ASSERT_TRUE(enter_new_network() && shell(kVeth));
      const Settings settings{.devices = {kAfPacket.device + ",qpairs=" + refusal.first},
                              .huge_pages = false};
      const auto interface = Interface::open(settings, {kNode, 2}, kDefaultMtu);
      ASSERT_FALSE(interface);
      EXPECT_THAT(interface.error().message, testing::HasSubstr(refusal.second));
    });
  }
}

TEST_P(KernelPeer, AnMtuBeyondTheDeviceIsRefusedWithItsLimit) {
  in_own_process([&] {
    ASSERT_TRUE(enter_new_network() && shell(GetParam().before_open));
    const auto node = open_port({.devices = {GetParam().device}, .huge_pages = false}, kNode,
                                kMaxMtu, std::nullopt, clock_);
    ASSERT_FALSE(node);
    EXPECT_THAT(node.error().message, testing::ContainsRegex("set it to [0-9]+ or less"));
  });
}

// Answers each datagram with its worker's number after it.
void echo(const std::stop_token& stop, Port& port, size_t worker) {
  for (; !stop.stop_requested(); std::this_thread::yield()) {
    for (const Datagram& datagram : port.receive()) {
      port.send(datagram.from, std::string(datagram.payload) + std::to_string(worker));
    }
    port.flush();
  }
}

// Sends `word` until `expected` comes back from where it went. Other answers are late repeats.
void expect_answer(Port& port, Address to, const std::string& word, const std::string& expected) {
  const SteadyClock clock;
  for (const Instant deadline = clock.now() + kGiveUpAfter; clock.now() < deadline;) {
    port.send(to, word);
    port.flush();
    pollfd readable{port.descriptor(), POLLIN, 0};
    sleep_on({&readable, 1}, 100ms);
    for (const Datagram& datagram : port.receive()) {
      if (datagram.from == to && datagram.payload == expected) return;
    }
  }
  FAIL() << "no " << expected << " from " << to_string(to);
}

// The kernel picks a queue by a hash of the flow, so with many flows both workers get both's
// packets.
TEST_P(KernelPeer, TwoWorkersOnTwoQueuesAndAGuestEachGetTheirOwn) {
  in_own_process([&] {
    const Wiring& wiring = GetParam();
    ASSERT_TRUE(enter_new_network() && shell(wiring.before_open));
    const Workers workers{kNode, 2};
    const auto interface =
        Interface::open({.devices = {wiring.device}, .huge_pages = false}, workers, kDefaultMtu);
    // This driver counts only combined channels, and a veth has none.
    if (wiring.name == kAfXdp.name && !interface) {
      EXPECT_THAT(interface.error().message, testing::HasSubstr("queue count 2 is larger"));
      return;
    }
    ASSERT_TRUE(interface) << interface.error().message;
    ASSERT_NO_FATAL_FAILURE(connect_client(wiring));
    Exchange exchange(workers);
    const std::unique_ptr<Port> guest = exchange.add_guest(kDefaultMtu);
    const auto work = [&](const std::stop_token& stop, size_t worker) {
      IpPort port(interface->stack(worker, clock_), exchange.take_line(worker));
      echo(stop, port, worker);
    };
    const std::jthread first(work, 0);
    const std::jthread second(work, 1);
    const std::jthread outside([&](const std::stop_token& stop) { echo(stop, *client_, 9); });

    for (int flow = 0; flow < 32 && !HasFailure(); ++flow) {
      const auto client = UdpPort::open({kClient.ip, 0}, kDefaultMtu).value();
      expect_answer(*client, workers.address_of(1), "to", "to1");
      expect_answer(*client, workers.address_of(0), "to", "to0");
    }
    expect_answer(*guest, workers.address_of(1), "near", "near1");
    expect_answer(*guest, kClient, "far", "far9");
  });
}

INSTANTIATE_TEST_SUITE_P(Devices, KernelPeer, testing::Values(kAfPacket, kAfXdp, kTap),
                         testing::PrintToStringParamName());

// Of the devices here, only tap has these in common with ena.
using LikeEna = KernelPeer;
INSTANTIATE_TEST_SUITE_P(Devices, LikeEna, testing::Values(kTap),
                         testing::PrintToStringParamName());

TEST_P(LikeEna, ADriverThatIgnoresTheConfiguredMtuIsToldIt) {
  mtu_ = 1504;  // the most that it allows
  run([&] {
    const Payloads sent{model::random_bytes(random_, node_->max_payload_bytes())};
    EXPECT_EQ(to_client(to_node(sent)), sent);
  });
}

TEST_P(LikeEna, ADriverThatCanFollowTheLinkIsAskedTo) {
  run([&] {
    rte_eth_conf config{};
    ASSERT_EQ(rte_eth_dev_conf_get(0, &config), 0);
    EXPECT_TRUE(config.intr_conf.lsc);
  });
}

}  // namespace
}  // namespace ikada::dpdk
