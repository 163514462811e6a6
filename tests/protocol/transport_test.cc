#include "protocol/transport.h"

#include "protocol/commands.h"
#include "protocol/messages.h"
#include "tests/sim/sim_network.h"
#include "tests/support/seeds.h"

namespace ikada::protocol {
namespace {

constexpr Address kA{1, 1};
constexpr Address kB{2, 2};

struct End final : Transport::Receiver {
  End(sim::SimNetwork& network, const Clock& clock, Address at, size_t mtu = kDefaultMtu)
      : port(network, at, mtu), transport(port, clock, at.ip) {}

  bool receive(Address /*from*/, Authority /*sender*/, Bytes message, Instant /*now*/) override {
    received.emplace_back(message);
    return message != "refused";
  }

  sim::SimPort port;
  Transport transport;
  std::vector<std::string> received;
};

struct Link {
  explicit Link(uint64_t seed = 1, size_t mtu = kDefaultMtu)
      : network(timeline, seed), a(network, timeline, kA, mtu), b(network, timeline, kB) {}

  void run(Duration span = 1s) {
    for (const Instant end = timeline.now() + span; timeline.now() < end;) {
      for (End* side : {&a, &b}) {
        side->transport.poll(*side);
        side->transport.flush();
      }
      timeline.advance_to(
          std::min({end, network.next_delivery(), a.transport.deadline(), b.transport.deadline()}));
      network.deliver_due();
    }
  }

  // The datagrams that `a` has queued, taken off the wire before `b` sees them.
  std::vector<std::string> intercept() {
    a.transport.flush();
    timeline.advance_to(timeline.now() + 1ms);
    network.deliver_due();
    std::vector<std::string> datagrams;
    for (const Datagram& datagram : b.port.receive()) datagrams.emplace_back(datagram.payload);
    return datagrams;
  }

  sim::Timeline timeline;
  sim::SimNetwork network;
  End a;
  End b;
};

TEST(Transport, DeliversWhatSharesADatagramWithARefusedMessage) {
  Link link;
  for (const Bytes message : {"refused", "next"}) link.a.transport.send(kB, Tail{message});
  link.run();
  EXPECT_EQ(link.b.received, (std::vector<std::string>{"refused", "next"}));
  EXPECT_EQ(link.b.transport.dropped(), 1);
}

TEST(Transport, HoldsLittleMemoryForSmallMessagesThatFollowLargeOnes) {
  struct Transfer {
    Address peer;
    uint64_t message;
    std::string bytes;
  };
  TransferTable<Transfer> table;
  for (uint64_t message = 0; message < 100; ++message) {
    table.remove(table.add(kA, message, kMiB));
    table.add(kA, message, 2000);
  }
  size_t held = 0;
  for (const Transfer& transfer : table.active()) held += transfer.bytes.capacity();
  EXPECT_LT(held, 4 * kMiB);
}

TEST(Transport, PacksSmallMessagesIntoOneDatagram) {
  Link link;
  for (int i = 0; i < 10; ++i) link.a.transport.send(kB, Tail{std::string(100, 'x')});
  EXPECT_EQ(link.intercept().size(), 1);
}

TEST(Transport, PacksMessagesForOneAddressTogetherWhateverComesBetween) {
  Link link;
  for (uint16_t i = 0; i < 10; ++i) {
    link.a.transport.send(kB, Tail{std::string(100, 'x')});
    link.a.transport.send({kB.ip + 1, i}, Tail{"elsewhere"});
  }
  EXPECT_EQ(link.intercept().size(), 1);
}

TEST(Transport, DeliversEverySizeAroundTheDatagramsEdgeAtEveryMtu) {
  for (const size_t mtu : {kMinMtu, kDefaultMtu, kMaxMtu}) {
    Link link(1, mtu);
    std::vector<std::string> sent;
    for (size_t size = mtu - 100; size <= mtu; ++size) {
      link.a.transport.send(kB, Tail{sent.emplace_back(size, 'x')});
    }
    link.run();
    EXPECT_EQ(link.b.received, sent);
  }
}

TEST(Transport, DeliversTheLargestMessageThroughLossDuplicationAndReordering) {
  for_seeds(4, [](Random& random) {
    Link link(random.next());
    link.network.weather = {.max_delay = 2ms, .loss = 0.1, .duplication = 0.1};
    const std::string message = random_bytes(random, kMaxMessageBytes - random.below(2000));
    ASSERT_TRUE(link.a.transport.send(kB, Tail{message}));
    link.run(30s);
    ASSERT_EQ(link.b.received.size(), 1);
    EXPECT_TRUE(link.b.received.front() == message);
    EXPECT_FALSE(link.a.transport.backlogged());
  });
}

TEST(Transport, RefusesLargeMessagesWhileFullAndRecoversFromASilentReceiver) {
  Link link;
  link.network.cut(kA.ip, kB.ip);
  const std::string message(kMaxValueBytes, 'x');
  size_t taken = 0;
  while (taken < 100 && link.a.transport.send(kB, Tail{message})) ++taken;
  EXPECT_EQ(taken, 20);
  EXPECT_TRUE(link.a.transport.send(kB, Tail{"small"}));
  link.run();
  EXPECT_TRUE(link.a.transport.has_room(kMaxMessageBytes));
}

TEST(Transport, NeverJoinsFragmentsFromDifferentAuthorities) {
  Link link;
  Packer packer(link.b.port);
  Assembler assembler(packer);
  const std::string half(1024, 'x');
  int delivered = 0;
  const auto take = [&](Authority sender, uint16_t number) {
    assembler.handle(kA, sender, {1, 2048, 1024, number, 0, false, {half}}, link.timeline.now(),
                     [&](Bytes) { ++delivered; });
  };
  take(Authority::kReadOnly, 0);
  take(Authority::kAdmin, 1);
  EXPECT_EQ(delivered, 0);
  take(Authority::kReadOnly, 1);
  EXPECT_EQ(delivered, 1);
}

TEST(Transport, NeverDeliversAnOversizedMessageFromMangledFragments) {
  Link link;
  for_seeds(500, [&](Random& random) {
    link.a.transport.send(kB, Tail{std::string(3000, 'x')});
    for (std::string& datagram : link.intercept()) {
      datagram[random.below(20)] = static_cast<char>(random.next());
      link.network.send({kA, kB, datagram});
    }
    link.run();
  });
  EXPECT_GT(link.b.transport.dropped(), 0);
  for (const std::string& message : link.b.received) EXPECT_LE(message.size(), 3000);
}

bool accepts(const std::vector<Operation>& operations, uint64_t sequence = 1, uint64_t floor = 1) {
  std::string command = encode(Command(Write{SessionId{1}, sequence, floor}));
  for (const Operation& operation : operations) encode_onto(command, operation);
  return checked_command(command).has_value();
}

TEST(Commands, AreAcceptedAtEachLimitAndRefusedPastIt) {
  const std::string text(kMaxValueBytes + 1, 'x');
  const auto first = [&](size_t size) { return Bytes(text).substr(0, size); };
  EXPECT_TRUE(accepts({Put{first(kMaxKeyBytes), first(kMaxValueBytes)}}));
  EXPECT_FALSE(accepts({Put{"k", text}}));
  EXPECT_FALSE(accepts({Delete{first(kMaxKeyBytes + 1)}}));
  EXPECT_TRUE(accepts(std::vector<Operation>(kMaxOperationsPerRequest)));
  EXPECT_FALSE(accepts(std::vector<Operation>(kMaxOperationsPerRequest + 1)));
  EXPECT_TRUE(accepts({}, kMaxRequestsInFlight, 1));
  EXPECT_FALSE(accepts({}, kMaxRequestsInFlight + 1, 1));
  EXPECT_FALSE(accepts({}, 1, 2));
}

TEST(Reads, AreRefusedWithNoKeyALongKeyOrNoLimit) {
  EXPECT_TRUE(well_formed({.query = Get{{encode(std::string(kMaxKeyBytes, 'k'))}}}));
  EXPECT_FALSE(well_formed({.query = Get{{encode(std::string(kMaxKeyBytes + 1, 'k'))}}}));
  EXPECT_FALSE(well_formed({.query = Get{}}));
  EXPECT_FALSE(well_formed({.query = Scan{"a", "b", 0}}));
}

}  // namespace
}  // namespace ikada::protocol
