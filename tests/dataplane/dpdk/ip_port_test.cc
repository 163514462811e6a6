#include "dataplane/dpdk/ip/ip_port.h"

#include <gmock/gmock.h>

#include "base/limits.h"
#include "dataplane/dpdk/rings/exchange.h"
#include "tests/dataplane/dpdk/fake_nic.h"
#include "tests/dataplane/dpdk/model_frames.h"

namespace ikada::dpdk {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;

constexpr uint16_t kPort = 7400;
constexpr Host kSecondSelf{model::host(101).mac, kSelf.ip};
constexpr Host kOther = model::host(3);
constexpr Host kGateway = model::host(254);

std::string datagram(const Host& from, const Host& to, Bytes payload) {
  return model::udp(from, kPort, to, kPort, payload);
}

std::string announcement(const Host& host) { return model::who_has(host.ip, host); }

class IpPortTest : public testing::Test, private Clock {
 protected:
  using Frames = std::vector<std::string>;

  // Each verb returns the frames that the port sent in response on its first device.
  Frames wait(Duration duration) {
    now_ += duration;
    const auto burst = port_.receive();
    received_.assign(burst.begin(), burst.end());
    return nic_->take_sent();
  }

  Frames deliver(std::string frame) {
    nic_->deliver(std::move(frame));
    return wait(0s);
  }

  Frames send(const Host& to, Bytes payload) {
    port_.send({to.ip, kPort}, payload);
    port_.flush();
    return nic_->take_sent();
  }

  Frames answer_as(const Host& host) { return deliver(model::arp(model::kReply, host, kSelf)); }

  IpStack new_stack() {
    std::vector<std::unique_ptr<Nic>> nics;
    nics.emplace_back(nic_);
    nics.emplace_back(second_nic_);
    const Subnet subnet = Subnet::make(kSelf.ip, 0xffff'ff00, kGateway.ip).value();
    return {std::move(nics), subnet, {kPort, kPort}, kDefaultMtu, *this};
  }

  Instant now() const override { return now_; }

  Instant now_;
  FakeNic* nic_ = new FakeNic(kSelf.mac);
  FakeNic* second_nic_ = new FakeNic(kSecondSelf.mac);
  IpPort port_{new_stack(), Exchange(Workers{{kSelf.ip, kPort}}).take_line(0)};
  std::vector<Datagram> received_;
};

using NewPort = IpPortTest;

class SettledPort : public IpPortTest {
 protected:
  SettledPort() {
    for (unsigned i = 0; i < IpStack::kAnnouncements; ++i) wait(IpStack::kAnnounceInterval);
    second_nic_->take_sent();
  }
};

TEST_F(NewPort, AnnouncesItselfAFewTimesAndThenKeepsQuiet) {
  for (unsigned i = 0; i < IpStack::kAnnouncements; ++i) {
    EXPECT_THAT(wait(1ms), ElementsAre(announcement(kSelf)));
    EXPECT_THAT(wait(IpStack::kAnnounceInterval - 1ms), IsEmpty());
  }
  EXPECT_THAT(wait(1h), IsEmpty());
}

TEST_F(SettledPort, AnswersArpForItsAddressAndRemembersWhoAsked) {
  EXPECT_THAT(deliver(model::who_has(kSelf.ip, kPeer)),
              ElementsAre(model::arp(model::kReply, kSelf, kPeer)));
  EXPECT_THAT(send(kPeer, "hi"), ElementsAre(datagram(kSelf, kPeer, "hi")));
}

TEST_F(SettledPort, NeitherAnswersNorLearnsFromArpBetweenOthers) {
  EXPECT_THAT(deliver(model::who_has(kOther.ip, kPeer)), IsEmpty());
  EXPECT_THAT(send(kPeer, "hi"), ElementsAre(model::who_has(kPeer.ip, kSelf)));
}

TEST_F(SettledPort, AnswersAProbeForItsAddressButNotARivalsAnnouncement) {
  const Host prober{kPeer.mac, 0};
  EXPECT_THAT(deliver(model::who_has(kSelf.ip, prober)),
              ElementsAre(model::arp(model::kReply, kSelf, prober)));
  EXPECT_THAT(deliver(announcement({kPeer.mac, kSelf.ip})), IsEmpty());
}

TEST_F(SettledPort, DatagramsWaitForTheirOwnNeighbourAndKeepTheirOrder) {
  EXPECT_THAT(send(kPeer, "1"), ElementsAre(model::who_has(kPeer.ip, kSelf)));
  EXPECT_THAT(send(kOther, "2"), ElementsAre(model::who_has(kOther.ip, kSelf)));
  EXPECT_THAT(send(kPeer, "3"), IsEmpty());
  EXPECT_THAT(answer_as(kPeer),
              ElementsAre(datagram(kSelf, kPeer, "1"), datagram(kSelf, kPeer, "3")));
  EXPECT_THAT(answer_as(kOther), ElementsAre(datagram(kSelf, kOther, "2")));
  EXPECT_EQ(port_.dropped(), 0U);
}

TEST_F(SettledPort, AsksAgainWhileADatagramWaitsAndThenGivesUp) {
  send(kPeer, "hi");
  EXPECT_THAT(wait(Neighbours::kFirstRetry), ElementsAre(model::who_has(kPeer.ip, kSelf)));
  EXPECT_THAT(wait(Backlog::kPatience), IsEmpty());
  EXPECT_EQ(port_.dropped(), 1U);
  EXPECT_THAT(answer_as(kPeer), IsEmpty());
}

TEST_F(SettledPort, ADeadNeighbourDoesNotShutOutALiveOne) {
  for (size_t i = 0; i < Backlog::kCapacity + 9; ++i) send(kOther, "lost");
  send(kPeer, "hi");
  EXPECT_EQ(port_.dropped(), 10U);
  EXPECT_THAT(answer_as(kPeer), ElementsAre(datagram(kSelf, kPeer, "hi")));
}

TEST_F(SettledPort, FollowsANeighbourThatAnnouncesANewMac) {
  const Host moved{kOther.mac, kPeer.ip};
  answer_as(kPeer);
  deliver(announcement(moved));
  EXPECT_THAT(send(kPeer, "hi"), ElementsAre(datagram(kSelf, moved, "hi")));
}

TEST_F(SettledPort, AsksAgainForAStaleEntryWithoutHoldingTrafficBack) {
  const Host moved{kOther.mac, kPeer.ip};
  answer_as(kPeer);
  wait(Neighbours::kFreshFor);
  EXPECT_THAT(send(kPeer, "1"),
              ElementsAre(model::who_has(kPeer.ip, kSelf), datagram(kSelf, kPeer, "1")));
  answer_as(moved);
  wait(Neighbours::kFirstRetry);
  EXPECT_THAT(send(kPeer, "2"), ElementsAre(datagram(kSelf, moved, "2")));
}

TEST_F(SettledPort, OnlyTrafficByTheKnownPathKeepsAnEntryFresh) {
  answer_as(kPeer);
  for (int second = 0; second < 5; ++second) {
    wait(1s);
    deliver(datagram(kPeer, kSelf, "here"));
    EXPECT_THAT(send(kPeer, "hi"), ElementsAre(datagram(kSelf, kPeer, "hi")));
  }
  wait(Neighbours::kFreshFor);
  deliver(datagram({kOther.mac, kPeer.ip}, kSelf, "moved"));
  EXPECT_THAT(send(kPeer, "hi"), Contains(model::who_has(kPeer.ip, kSelf)));
}

TEST_F(SettledPort, AsksOnEveryDeviceAndSendsOnTheOneThatAnswered) {
  EXPECT_THAT(send(kPeer, "1"), ElementsAre(model::who_has(kPeer.ip, kSelf)));
  EXPECT_THAT(second_nic_->take_sent(), ElementsAre(model::who_has(kPeer.ip, kSecondSelf)));
  second_nic_->deliver(model::arp(model::kReply, kPeer, kSecondSelf));
  EXPECT_THAT(answer_as(kOther), IsEmpty());
  EXPECT_THAT(send(kOther, "2"), ElementsAre(datagram(kSelf, kOther, "2")));
  EXPECT_THAT(second_nic_->take_sent(), ElementsAre(datagram(kSecondSelf, kPeer, "1")));
}

TEST_F(SettledPort, ReceivesFromEveryDeviceInOneBurst) {
  second_nic_->deliver(datagram(kOther, kSecondSelf, "2"));
  deliver(datagram(kPeer, kSelf, "1"));
  ASSERT_EQ(received_.size(), 2U);
  EXPECT_EQ(received_[1].from, (Address{kOther.ip, kPort}));
}

TEST_F(SettledPort, FindsANeighbourOnAnotherDeviceWhenALinkStaysDown) {
  answer_as(kPeer);
  nic_->set_link(false);
  wait(Neighbours::kFreshFor);
  EXPECT_THAT(send(kPeer, "lost"), IsEmpty());
  EXPECT_EQ(port_.dropped(), 1U);
  EXPECT_THAT(second_nic_->take_sent(), ElementsAre(model::who_has(kPeer.ip, kSecondSelf)));
  second_nic_->deliver(model::arp(model::kReply, kPeer, kSecondSelf));
  wait(0s);
  send(kPeer, "hi");
  EXPECT_THAT(second_nic_->take_sent(), ElementsAre(datagram(kSecondSelf, kPeer, "hi")));
}

TEST_F(SettledPort, AnnouncesItselfAgainWhenALinkComesBack) {
  nic_->set_link(false);
  EXPECT_THAT(wait(IpStack::kLinkCheckInterval), IsEmpty());
  nic_->set_link(true);
  EXPECT_THAT(wait(IpStack::kLinkCheckInterval), ElementsAre(announcement(kSelf)));
}

TEST_F(SettledPort, ReachesAnotherSubnetThroughTheGateway) {
  const Host remote{kGateway.mac, kPeer.ip + 256};
  EXPECT_THAT(send(remote, "hi"), ElementsAre(model::who_has(kGateway.ip, kSelf)));
  EXPECT_THAT(answer_as(kGateway), ElementsAre(datagram(kSelf, remote, "hi")));
}

TEST_F(SettledPort, CountsWhatItCannotSend) {
  EXPECT_THAT(send(model::host(255), "broadcast"), IsEmpty());
  answer_as(kPeer);
  nic_->run_out_of_buffers();
  EXPECT_THAT(send(kPeer, "no buffer"), IsEmpty());
  EXPECT_EQ(port_.dropped(), 2U);
}

TEST_F(SettledPort, DeliversOnlyDatagramsForItsPortFromOtherHosts) {
  nic_->deliver(model::udp(kPeer, kPort, kSelf, kPort + 1, "wrong port"));
  nic_->deliver(datagram(model::host(255), kSelf, "from the broadcast address"));
  nic_->deliver(datagram({kPeer.mac, kSelf.ip}, kSelf, "from itself"));
  nic_->deliver(datagram(kPeer, kSelf, ""));
  nic_->deliver("runt");
  EXPECT_THAT(deliver(model::udp(kPeer, 5000, kSelf, kPort, "hi")), IsEmpty());
  ASSERT_EQ(received_.size(), 1U);
  EXPECT_EQ(received_[0].from, (Address{kPeer.ip, 5000}));
  EXPECT_EQ(received_[0].payload, "hi");
  EXPECT_EQ(port_.dropped(), 5U);
}

TEST_F(SettledPort, AnswersPingsThatFitTheMtu) {
  for (const size_t size : {4, 5, 1476}) {
    const std::string body(size, 'p');
    EXPECT_THAT(deliver(model::echo(model::kEchoRequest, kPeer, kSelf, body)),
                ElementsAre(model::echo(model::kEchoReply, kSelf, kPeer, body)));
  }
  EXPECT_THAT(deliver(model::echo(model::kEchoRequest, kPeer, kSelf, std::string(1477, 'p'))),
              IsEmpty());
}

TEST_F(SettledPort, DeliversNothingWrongAndKeepsWorkingAmidDamagedFrames) {
  const std::string payload(30, 'x');
  const Frames originals{datagram(kPeer, kSelf, payload), model::who_has(kSelf.ip, kPeer),
                         model::arp(model::kReply, kPeer, kSelf),
                         model::echo(model::kEchoRequest, kPeer, kSelf, payload)};
  Random random(4);
  for (int round = 0; round < 100'000; ++round) {
    std::string frame = originals[random.below(originals.size())];
    frame[random.below(frame.size())] = static_cast<char>(random.next());
    if (random.chance(0.2)) frame.resize(random.below(2 * frame.size()));
    ASSERT_LE(deliver(frame).size(), 1U);
    for (const Datagram& received : received_) {
      ASSERT_EQ(received.from, (Address{kPeer.ip, kPort}));
      ASSERT_EQ(received.payload, payload);
    }
  }
  answer_as(kPeer);
  EXPECT_THAT(send(kPeer, "hi"), Contains(datagram(kSelf, kPeer, "hi")));
}

}  // namespace
}  // namespace ikada::dpdk
