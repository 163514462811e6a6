#include "dataplane/dpdk/ip/frames.h"

#include <gtest/gtest.h>

#include "base/limits.h"
#include "dataplane/dpdk/ip/checksum.h"
#include "tests/dataplane/dpdk/fake_nic.h"
#include "tests/dataplane/dpdk/model_frames.h"

namespace ikada::dpdk {
namespace {

std::string incoming(Bytes payload, const model::IpFields& fields = {}) {
  return model::udp(kPeer, 5000, kSelf, 7400, payload, fields);
}

std::string outgoing(Bytes payload, Offload offload = Offload::kNone) {
  FakeNic nic(kSelf.mac, offload);
  EXPECT_TRUE(append_udp(nic, kSelf.mac, kPeer.mac, {{kSelf.ip, 7400}, {kPeer.ip, 5000}, payload}));
  nic.flush();
  return nic.take_sent().at(0);
}

// Parses an exact-size copy, so that a sanitizer sees any read past the end.
bool unusable(Bytes frame) {
  const std::vector<char> copy(frame.begin(), frame.end());
  return std::holds_alternative<Unusable>(parse_frame({{copy.data(), copy.size()}}, kSelf));
}

std::string payload_of(const Frame& frame) {
  return std::string(std::get<Udp>(parse_frame(frame, kSelf)).payload);
}

void repair_ip_checksum(std::string& frame) {
  const size_t header_bytes = size_t{4} * (frame[model::kIpOffset] & 0xf);
  frame.replace(model::kIpOffset + 10, 2, model::be16(0));
  const uint16_t sum = model::checksum(Bytes(frame).substr(model::kIpOffset, header_bytes));
  frame.replace(model::kIpOffset + 10, 2, model::be16(sum));
}

TEST(Checksum, MatchesTheExampleOfRfc1071) {
  const Bytes bytes("\x00\x01\xf2\x03\xf4\xf5\xf6\xf7", 8);
  EXPECT_EQ(bytes_of(Checksum().add(bytes).sum()), "\xdd\xf2");
}

TEST(Checksum, AgreesWithANaiveSumHoweverTheBytesAreSplit) {
  Random random(1);
  for (size_t size = 0; size < 2000; ++size) {
    for (const std::string& text : {model::random_bytes(random, size), std::string(size, '\xff')}) {
      const Bytes bytes = text;
      const size_t split = 2 * random.between(0, size / 2);
      const uint16_t sum = Checksum().add(bytes.substr(0, split)).add(bytes.substr(split)).field();
      ASSERT_EQ(bytes_of(sum), model::be16(model::checksum(bytes))) << size;
    }
  }
}

TEST(Frames, DatagramsOfAnySizeAreWrittenAndReadAsTheRfcsSay) {
  Random random(2);
  for (size_t size = 1; size <= kMaxMtu - kIpAndUdpHeaderBytes; size += 1 + size / 64) {
    const std::string payload = model::random_bytes(random, size);
    ASSERT_EQ(outgoing(payload), model::udp(kSelf, 7400, kPeer, 5000, payload));
    ASSERT_EQ(payload_of({incoming(payload)}), payload);
  }
}

TEST(Frames, AChecksumThatComesToZeroIsSentAsAllOnes) {
  const std::string cancelling = outgoing(model::be16(0)).substr(model::kUdpChecksumOffset, 2);
  EXPECT_EQ(outgoing(cancelling).substr(model::kUdpChecksumOffset, 2), "\xff\xff");
}

TEST(Frames, ADeviceCanFinishAnOffloadedChecksum) {
  std::string frame = outgoing("left to the device", Offload::kUdpChecksum);
  const uint16_t sum = model::checksum(Bytes(frame).substr(model::kUdpOffset));
  frame.replace(model::kUdpChecksumOffset, 2, model::be16(sum));
  EXPECT_EQ(frame, outgoing("left to the device"));
}

TEST(Frames, ADatagramWithoutAChecksumIsAccepted) {
  EXPECT_EQ(payload_of({incoming("x").replace(model::kUdpChecksumOffset, 2, model::be16(0))}), "x");
}

TEST(Frames, AChecksumThatTheDeviceVerifiedIsNotCheckedAgain) {
  const std::string frame = incoming("x").replace(model::kPayloadOffset, 1, "y");
  EXPECT_TRUE(unusable(frame));
  EXPECT_EQ(payload_of({.bytes = frame, .udp_checksum_verified = true}), "y");
}

TEST(Frames, IpOptionsAreSkipped) {
  for (size_t size = 4; size <= 40; size += 4) {
    EXPECT_EQ(payload_of({incoming("hello", {.options = std::string(size, '\1')})}), "hello");
  }
}

TEST(Frames, FragmentsAreUnusable) {
  EXPECT_FALSE(unusable(incoming("whole", {.fragment = 0})));
  EXPECT_TRUE(unusable(incoming("first", {.fragment = 0x2000})));
  EXPECT_TRUE(unusable(incoming("last", {.fragment = 0x0001})));
}

TEST(Frames, OtherHostsAndProtocolsAreUnusable) {
  EXPECT_TRUE(unusable(model::udp(kPeer, 1, {model::host(3).mac, kSelf.ip}, 1, "x")));
  EXPECT_TRUE(unusable(model::udp(kPeer, 1, {kSelf.mac, model::host(3).ip}, 1, "x")));
  EXPECT_TRUE(unusable(model::udp(kPeer, 1, {kBroadcastMac, kSelf.ip}, 1, "x")));
  EXPECT_TRUE(unusable(model::udp({kBroadcastMac, kPeer.ip}, 1, kSelf, 1, "x")));
  EXPECT_TRUE(unusable(model::ipv4(kPeer, kSelf, 6, std::string(20, 0))));
  EXPECT_TRUE(unusable(model::echo(model::kEchoReply, kPeer, kSelf, "abcd")));
  EXPECT_TRUE(unusable(model::arp(3, kPeer, kSelf)));
  EXPECT_TRUE(unusable(incoming("x").replace(12, 2, model::be16(0x86dd))));
}

TEST(Frames, EveryTruncationIsUnusable) {
  const std::string body(40, 'x');
  for (const std::string& frame : {incoming(body), incoming(body, {.options = "\1\1\1\1"}),
                                   model::echo(model::kEchoRequest, kPeer, kSelf, body),
                                   model::who_has(kSelf.ip, kPeer).substr(0, 42)}) {
    ASSERT_FALSE(unusable(frame));
    for (size_t size = 0; size < frame.size(); ++size) {
      ASSERT_TRUE(unusable(Bytes(frame).substr(0, size))) << size;
    }
  }
}

TEST(Frames, AnyFlippedBitInAnIpPacketIsCaught) {
  const std::string body(41, 'x');
  for (const std::string& frame :
       {incoming(body), model::echo(model::kEchoRequest, kPeer, kSelf, body)}) {
    for (size_t bit = model::kIpOffset * 8; bit < frame.size() * 8; ++bit) {
      std::string damaged = frame;
      damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ (1 << bit % 8));
      ASSERT_TRUE(unusable(damaged)) << bit;
    }
  }
}

// With checksums out of the way, only the length checks stand between a header and a wild read.
TEST(Frames, LyingHeadersNeverYieldBytesFromOutsideTheFrame) {
  Random random(3);
  size_t accepted = 0;
  for (int round = 0; round < 100'000; ++round) {
    std::string text = incoming(model::random_bytes(random, random.below(64)));
    for (uint64_t lies = random.between(1, 3); lies > 0; --lies) {
      text[random.between(model::kIpOffset, model::kPayloadOffset)] =
          static_cast<char>(random.below(96));
    }
    repair_ip_checksum(text);
    const std::vector<char> copy(text.begin(), text.end());
    const Packet packet = parse_frame({{copy.data(), copy.size()}, true}, kSelf);
    if (const auto* udp = std::get_if<Udp>(&packet)) {
      ++accepted;
      ASSERT_GE(udp->payload.data(), copy.data() + model::kPayloadOffset);
      ASSERT_LE(udp->payload.data() + udp->payload.size(), copy.data() + copy.size());
      ASSERT_EQ(udp->to.ip, kSelf.ip);
    }
  }
  EXPECT_GT(accepted, 10'000U);
}

}  // namespace
}  // namespace ikada::dpdk
