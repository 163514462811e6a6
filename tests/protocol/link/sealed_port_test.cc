#include <gmock/gmock.h>

#include <deque>

#include "tests/sim/sim_link.h"
#include "tests/support/seeds.h"

namespace ikada::link {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;
using Packets = std::vector<sim::Packet>;

constexpr Address kNode{1, 1};
constexpr Address kPeer{2, 2};
constexpr Address kClient{3, 3};
constexpr Address kElsewhere{4, 4};

// A port whose packets the test carries by hand.
struct Wire final : Port {
  size_t max_payload_bytes() const override { return kDefaultMtu - kIpAndUdpHeaderBytes; }
  std::span<const Datagram> receive() override { return arrived; }
  void send(Address to, Bytes payload) override {
    sent.push_back({self, to, std::string(payload)});
  }
  void flush() override {}
  uint64_t dropped() const override { return 0; }

  Address self;
  std::vector<Datagram> arrived;
  Packets sent;
};

struct Host {
  Host(const Clock& clock, const LinkOptions& options) : port(wire, clock, with_hooks(options)) {
    wire.self = options.self;
  }

  LinkOptions with_hooks(LinkOptions options) {
    options.is_node = [](Address address) { return address == kNode || address == kPeer; };
    options.new_keys = [this](bool) { return std::exchange(new_keys, std::nullopt); };
    return options;
  }

  Packets say(Address to, Bytes payload) {
    port.send(to, payload);
    return std::exchange(wire.sent, {});
  }

  // Returns what it sends in reply.
  Packets take(const Packets& packets) {
    for (const sim::Packet& packet : packets) wire.arrived.push_back({packet.from, packet.payload});
    for (const Datagram& datagram : port.receive()) {
      heard.emplace_back(datagram.payload);
      last_sender = datagram.sender;
    }
    wire.arrived.clear();
    return std::exchange(wire.sent, {});
  }

  void set_keys(Keyring keys) {
    new_keys = std::move(keys);
    take({});
  }

  Wire wire;
  std::optional<Keyring> new_keys;
  SealedPort port;
  std::vector<std::string> heard;
  Authority last_sender = Authority::kNone;
};

class SealedLink : public testing::Test {
 protected:
  LinkOptions options(Authority role, Address at) { return sim::link_options(role, at, ++seed_); }
  Host& add(const LinkOptions& with) { return hosts_.emplace_back(time_, with); }
  Host& add(Authority role, Address at) { return add(options(role, at)); }
  void wait(Duration span) { time_.advance_to(time_.now() + span); }

  // Carries packets both ways until there are none. Returns all that `to` was given.
  static Packets tell(Host& from, Host& to, Bytes payload) {
    Packets carried;
    for (Packets next = from.say(to.wire.self, payload); !next.empty();
         next = from.take(to.take(next))) {
      carried.insert(carried.end(), next.begin(), next.end());
    }
    return carried;
  }

  sim::Timeline time_;
  uint64_t seed_ = 0;
  std::deque<Host> hosts_;
  Host& node_ = add(Authority::kPeer, kNode);
  Host& peer_ = add(Authority::kPeer, kPeer);
  Host& client_ = add(Authority::kReadWrite, kClient);
};

TEST_F(SealedLink, CarriesDatagramsBothWaysUnderTheKeysAuthority) {
  for (const Authority role : kRoles) {
    Host& caller = add(role, {9, static_cast<uint16_t>(role)});
    for (const sim::Packet& packet : tell(caller, node_, "question")) {
      EXPECT_THAT(packet.payload, testing::Not(testing::HasSubstr("question")));
    }
    EXPECT_EQ(node_.heard.back(), "question");
    EXPECT_EQ(node_.last_sender, role);
    tell(node_, caller, "answer");
    EXPECT_THAT(caller.heard, ElementsAre("answer"));
  }
}

TEST_F(SealedLink, AgreesOnTheNewestVersionThatBothSpeakOrNamesTheMismatchOnce) {
  for_seeds(60, [&](Random& random) {
    std::vector<std::string> complaints;
    std::array<int, 5> speakers{};
    const auto release = [&](Authority role, Address at) -> Host& {
      LinkOptions with = options(role, at);
      with.versions.oldest = static_cast<WireVersion>(random.between(1, 4));
      with.versions.newest = static_cast<WireVersion>(random.between(with.versions.oldest, 4));
      with.on_mismatch = [&](const std::string& why) { complaints.push_back(why); };
      for (auto v = with.versions.oldest; v <= with.versions.newest; ++v) ++speakers.at(v);
      return add(with);
    };
    Host& node = release(Authority::kPeer, kNode);
    Host& caller = release(random.chance(0.5) ? Authority::kPeer : Authority::kAdmin, kElsewhere);
    std::optional<WireVersion> common;
    for (WireVersion v = 1; v < speakers.size(); ++v) common = speakers.at(v) == 2 ? v : common;

    tell(caller, node, "one");
    wait(10ms);
    tell(caller, node, "two");
    EXPECT_EQ(caller.port.version_with(kNode), common);
    EXPECT_EQ(node.port.version_with(kElsewhere), common);
    EXPECT_EQ(node.heard.empty(), !common);
    EXPECT_THAT(complaints, SizeIs(common ? 0 : 1));
    EXPECT_THAT(complaints, testing::Each(testing::HasSubstr("speaks wire version")));
  });
}

TEST_F(SealedLink, KeepsPeersTalkingThroughTwoUpgradesInARow) {
  std::array<Host*, 2> ends{&node_, &peer_};
  for (const WireVersion next : {kWireVersions.newest + 1, kWireVersions.newest + 2}) {
    for (const size_t side : {0, 1}) {
      LinkOptions upgraded = options(Authority::kPeer, ends[side]->wire.self);
      upgraded.versions = {next - 1, next};
      Host& restarted = *(ends[side] = &add(upgraded));
      Host& other = *ends[1 - side];
      wait(200ms);
      tell(other, restarted, "still there?");
      EXPECT_THAT(restarted.heard, ElementsAre("still there?"));
      EXPECT_EQ(other.port.version_with(upgraded.self), next - 1 + side);
      EXPECT_EQ(restarted.port.version_with(other.wire.self), next - 1 + side);
    }
  }
}

TEST_F(SealedLink, AddsTheSame32BytesToEveryDatagram) {
  tell(client_, node_, "first");
  for (const size_t size : {size_t{1}, size_t{700}, client_.port.max_payload_bytes()}) {
    EXPECT_EQ(client_.say(kNode, std::string(size, 'x')).at(0).payload.size(), size + 32);
  }
}

TEST_F(SealedLink, AnswersNoWrongKeyClusterOrAddress) {
  LinkOptions wrong_key = options(Authority::kAdmin, kElsewhere);
  wrong_key.keys = new_keyring(system_entropy);
  LinkOptions wrong_cluster = options(Authority::kAdmin, kElsewhere);
  ++wrong_cluster.cluster.value;
  LinkOptions wrong_role = options(Authority::kPeer, kElsewhere);
  wrong_role.keys = {Key(Authority::kPeer, wrong_role.keys.back().secret())};
  for (const LinkOptions& wrong : {wrong_key, wrong_cluster, wrong_role}) {
    EXPECT_THAT(node_.take(add(wrong).say(kNode, "x")), IsEmpty());
  }
  EXPECT_THAT(node_.take(client_.say(kPeer, "x")), IsEmpty());
  EXPECT_EQ(node_.port.dropped(), 4);
}

TEST_F(SealedLink, DropsEveryTruncationAndBitFlipAndThenTakesTheTruePacket) {
  Packets packets = client_.say(kNode, "x");
  for (Host* receiver : {&node_, &client_, &node_}) {
    const uint64_t before = receiver->port.dropped();
    const sim::Packet& good = packets.back();
    for (size_t bit = 0; bit < 8 * good.payload.size(); ++bit) {
      sim::Packet flipped = good;
      flipped.payload[bit / 8] = static_cast<char>(flipped.payload[bit / 8] ^ 1 << bit % 8);
      const sim::Packet cut{good.from, good.to, good.payload.substr(0, bit / 8)};
      ASSERT_THAT(receiver->take({flipped, cut}), IsEmpty());
    }
    EXPECT_EQ(receiver->port.dropped() - before, 16 * good.payload.size());
    packets = receiver->take(packets);
  }
  EXPECT_THAT(node_.heard, ElementsAre("x"));
}

TEST_F(SealedLink, IgnoresReplaysFromAnyAddressAndReflections) {
  Packets recorded = tell(peer_, node_, "once");
  EXPECT_THAT(node_.take(recorded), IsEmpty());
  for (sim::Packet& packet : recorded) packet.from = kElsewhere;
  EXPECT_THAT(node_.take(recorded), IsEmpty());
  for (sim::Packet& packet : recorded) packet.from = kNode;
  EXPECT_THAT(peer_.take(recorded), IsEmpty());
  EXPECT_THAT(node_.heard, ElementsAre("once"));
  EXPECT_THAT(peer_.heard, IsEmpty());
}

TEST_F(SealedLink, AReplayAfterARestartEarnsOneSmallerReplyAndReplacesNothing) {
  const Packets recorded = tell(client_, node_, "old");
  Host& restarted = add(Authority::kPeer, kNode);
  Host& successor = add(Authority::kReadWrite, kClient);
  tell(successor, restarted, "new");

  const Packets replies = restarted.take(recorded);
  ASSERT_THAT(replies, SizeIs(1));
  EXPECT_LE(replies[0].payload.size(), recorded[0].payload.size());
  tell(restarted, successor, "answer");
  EXPECT_THAT(restarted.heard, ElementsAre("new"));
  EXPECT_THAT(successor.heard, ElementsAre("answer"));
}

TEST_F(SealedLink, ShakesHandsAgainWithARestartedNodeUnderNewKeys) {
  const Packets before = tell(client_, node_, "same");
  Host& restarted = add(Authority::kPeer, kNode);
  wait(10ms);
  const Packets after = tell(client_, restarted, "same");
  EXPECT_THAT(restarted.heard, ElementsAre("same"));
  const auto ciphertext = [](const Packets& packets) {
    return packets.back().payload.substr(sizeof(DataHeader));
  };
  EXPECT_NE(ciphertext(before), ciphertext(after));
}

TEST_F(SealedLink, KeepsALinkThatItDoubtedInVain) {
  tell(client_, node_, "first");
  wait(10ms);
  const Packets replies = node_.take(client_.say(kNode, "second"));
  ASSERT_THAT(replies, SizeIs(1));
  EXPECT_EQ(replies[0].payload.size(), kOverheadBytes);
  EXPECT_THAT(client_.take(replies), IsEmpty());
  EXPECT_THAT(node_.heard, ElementsAre("first", "second"));
}

TEST_F(SealedLink, APeersFirstWordAfterALongQuietSurvivesARestart) {
  tell(peer_, node_, "question");
  tell(node_, peer_, "answer");
  wait(150ms);
  Host& restarted = add(Authority::kPeer, kNode);
  tell(peer_, restarted, "vote");
  EXPECT_THAT(restarted.heard, ElementsAre("vote"));
}

TEST_F(SealedLink, HoldsOnlyTheNewestDatagramsDuringAHandshake) {
  const Packets hello = client_.say(kNode, "0");
  for (int i = 1; i < 1000; ++i) ASSERT_THAT(client_.say(kNode, std::to_string(i)), IsEmpty());
  node_.take(client_.take(node_.take(hello)));
  ASSERT_THAT(node_.heard, SizeIs(128));
  EXPECT_EQ(node_.heard.back(), "999");
}

TEST_F(SealedLink, AClientAtAPeersAddressGetsNothingMeantForThePeer) {
  Host& impostor = add(Authority::kAdmin, kPeer);
  tell(impostor, node_, "hello");
  tell(node_, impostor, "entries");
  EXPECT_THAT(impostor.heard, IsEmpty());
}

TEST_F(SealedLink, ClientsComeAndGoWithoutEvictingAPeerOrABusyClient) {
  LinkOptions small = options(Authority::kPeer, kNode);
  small.max_clients = 8;
  Host& node = add(small);
  tell(peer_, node, "x");
  // More of them than the lobby has seats.
  for (uint16_t port = 1; port <= 5000; ++port) {
    wait(1ms);
    Host visitor(time_, options(Authority::kReadOnly, {9, port}));
    tell(visitor, node, "x");
    tell(client_, node, "x");
    ASSERT_THAT(tell(node, client_, "x"), SizeIs(1));
  }
  EXPECT_THAT(node.heard, SizeIs(1 + 2 * 5000));
  EXPECT_THAT(node.say({9, 1}, "evicted"), IsEmpty());
  peer_.take(node.say(kPeer, "still linked"));
  EXPECT_THAT(peer_.heard, ElementsAre("still linked"));
}

TEST_F(SealedLink, AFloodOfHandshakesIsPacedAndDoesNotDelayAPeers) {
  const sim::Packet peers_hello = add(Authority::kPeer, kElsewhere).say(kNode, "x").at(0);
  Packets flood;
  for (uint16_t port = 1; port <= 200; ++port) {
    flood.push_back(add(Authority::kReadOnly, {9, port}).say(kNode, "x").at(0));
    flood.push_back({{8, port}, kNode, peers_hello.payload});
    flood.push_back({{7, port}, kNode, peers_hello.payload});
    store(&flood.back().payload[offsetof(Hello, noise)], uint64_t{port});
  }
  std::set<std::string> welcomes;
  for (const sim::Packet& reply : node_.take(flood)) welcomes.insert(reply.payload);
  EXPECT_THAT(welcomes, SizeIs(32 + 1));
  tell(peer_, node_, "entries");
  EXPECT_THAT(node_.heard, ElementsAre("entries"));
}

TEST_F(SealedLink, TakesTwoKeysAtOnceAndEndsTheLinksOfOneThatIsWithdrawn) {
  LinkOptions renewed = options(Authority::kReadWrite, kElsewhere);
  Keyring both = std::exchange(renewed.keys, new_keyring(system_entropy));
  both.insert(both.end(), renewed.keys.begin(), renewed.keys.end());
  Host& newcomer = add(renewed);
  Host& half_open = add(Authority::kAdmin, {9, 9});
  tell(client_, node_, "old");
  tell(peer_, node_, "peer");

  node_.set_keys(both);
  tell(client_, node_, "old");
  tell(newcomer, node_, "new");
  const Packets first_data = half_open.take(node_.take(half_open.say(kNode, "withdrawn")));

  node_.set_keys(renewed.keys);
  wait(1s);
  node_.take(first_data);
  tell(client_, node_, "withdrawn");
  tell(peer_, node_, "withdrawn");
  tell(newcomer, node_, "new");
  EXPECT_THAT(node_.heard, ElementsAre("old", "peer", "old", "new", "new"));
}

TEST_F(SealedLink, PeersAgreeOnALinkAfterAnyOrderOfDialsLossesReplaysAndRestarts) {
  for_seeds(40, [&](Random& random) {
    std::array ends{&add(Authority::kPeer, kNode), &add(Authority::kPeer, kPeer)};
    Packets history;
    for (int step = 0; step < 200; ++step) {
      wait(random.between(0ms, 4ms));
      const size_t side = random.below(2);
      Packets sent;
      if (random.chance(0.02)) {
        ends[side] = &add(Authority::kPeer, ends[side]->wire.self);
      } else if (history.empty() || random.chance(0.3)) {
        sent = ends[side]->say(ends[1 - side]->wire.self, "noise");
      } else {
        const size_t reach = random.chance(0.8) ? std::min(history.size(), 4UL) : history.size();
        const sim::Packet& packet = history[history.size() - 1 - random.below(reach)];
        sent = ends[packet.to == kNode ? 0 : 1]->take({packet});
      }
      history.insert(history.end(), sent.begin(), sent.end());
    }
    for (int round = 0; round < 2; ++round) {
      wait(10ms);
      tell(*ends[0], *ends[1], "ping " + std::to_string(round));
    }
    tell(*ends[1], *ends[0], "pong");
    EXPECT_THAT(ends[1]->heard, testing::Contains("ping 1"));
    EXPECT_THAT(ends[0]->heard, testing::Contains("pong"));
  });
}

}  // namespace
}  // namespace ikada::link
