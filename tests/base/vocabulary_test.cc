#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "base/codec.h"
#include "base/crc32c.h"
#include "base/log_outline.h"
#include "tests/support/seeds.h"

namespace ikada {
namespace {

struct Sample {
  uint32_t number = 0;
  bool flag = false;
  std::string text;
  std::vector<Member> members;
  std::variant<Term, std::string> choice;

  bool operator==(const Sample&) const = default;
  static auto fields(auto& self) {
    return std::tie(self.number, self.flag, self.text, self.members, self.choice);
  }
};

Sample random_sample(Random& random) {
  Sample sample{static_cast<uint32_t>(random.next()), random.chance(0.5),
                random_bytes(random, random.below(400))};
  sample.members.resize(random.below(4), {NodeId{7}, {1, 2}, {random.next()}, Seat::kOutgoing});
  if (random.chance(0.5)) sample.choice = random_bytes(random, random.below(20'000));
  return sample;
}

TEST(Codec, WritesLittleEndianFieldsAndVarintLengths) {
  EXPECT_EQ(encode(uint16_t{0x0102}, Bytes("hi"), Varint{300}), Bytes("\x02\x01\x02hi\xac\x02"));
}

TEST(Codec, ReadsBackWhatItWroteAndRefusesAnyOtherLength) {
  for_seeds(200, [](Random& random) {
    const Sample sample = random_sample(random);
    const std::string bytes = encode(sample);
    EXPECT_EQ(decode<Sample>(bytes), sample);
    EXPECT_FALSE(decode<Sample>(Bytes(bytes).substr(0, random.below(bytes.size()))));
    EXPECT_FALSE(decode<Sample>(bytes + 'x'));
  });
}

TEST(Codec, RefusesValuesThatTheTypeDoesNotHave) {
  EXPECT_FALSE(decode<bool>("\x02"));
  EXPECT_FALSE(decode<Seat>("\x04"));
  EXPECT_FALSE((decode<std::variant<bool, Seat>>("\x02\x01")));
  EXPECT_FALSE(decode<std::vector<Member>>("\xff\xff\xff\xff\x0f"));
}

TEST(Crc32c, GivesTheStandardCheckValueWholeOrInPieces) {
  EXPECT_EQ(crc32c("123456789"), 0xe3069283);
  EXPECT_EQ(crc32c("6789", crc32c("12345")), 0xe3069283);
}

TEST(Crc32c, DoesNotPassABlockOfZeros) {
  EXPECT_FALSE(checksum_holds(std::string(kBlockBytes, 0)));
}

#ifdef __x86_64__
// Of the vector registers that SSE instructions also use.
bool upper_parts_are_in_use() {
  constexpr unsigned kUpperYmmAndZmm = 0x44;
  unsigned in_use = 0;
  asm volatile("xgetbv" : "=a"(in_use) : "c"(1) : "edx", "memory");
  return (in_use & kUpperYmmAndZmm) != 0;
}

TEST(Crc32c, LeavesTheVectorRegistersFitForSse) {
  std::array<unsigned, 4> leaf{};
  __get_cpuid_count(0xd, 1, &leaf[0], &leaf[1], &leaf[2], &leaf[3]);
  if ((leaf[0] & 4) == 0) GTEST_SKIP() << "this processor does not say which registers are in use";
  const std::string block(kBlockBytes, 'x');
  crc32c(block);
  EXPECT_FALSE(upper_parts_are_in_use());
  crc64(block);
  EXPECT_FALSE(upper_parts_are_in_use());
}
#endif

TEST(Address, ParsesOnlyAnIpAndAPort) {
  EXPECT_EQ(to_string(*parse_address("127.0.0.2:7400")), "127.0.0.2:7400");
  for (const char* bad :
       {"", "127.0.0.1", "host:1", "127.0.0.1:0", "127.0.0.1:65536", "127.0.0.1:1x"}) {
    EXPECT_FALSE(parse_address(bad)) << bad;
  }
}

Member voter(uint32_t id) { return {NodeId{id}}; }
Member learner(uint32_t id) { return {.id = NodeId{id}, .seat = Seat::kLearner}; }

TEST(Membership, ReplacesAVoterThroughAJointStep) {
  const Membership before{{}, NodeId{4}, {voter(1), voter(2), voter(3), learner(4)}};
  const auto step = before.step_towards({voter(1), voter(2), voter(4)});
  ASSERT_TRUE(step && step->joint());
  EXPECT_EQ(step->find(NodeId{3})->seat, Seat::kOutgoing);
  EXPECT_EQ(step->find(NodeId{4})->seat, Seat::kIncoming);
  EXPECT_EQ(step->settled().members, (std::vector{voter(1), voter(2), voter(4)}));
}

TEST(Membership, AddsALearnerInOneStep) {
  const auto step = Membership{{}, NodeId{1}, {voter(1)}}.step_towards({voter(1), learner(2)});
  ASSERT_TRUE(step);
  EXPECT_FALSE(step->joint());
  EXPECT_EQ(step->newest_id, NodeId{2});
}

TEST(Membership, RefusesAnOldIdANewIncarnationAndAnEmptyCluster) {
  const Membership now{{}, NodeId{3}, {voter(1), voter(3)}};
  EXPECT_FALSE(now.step_towards({voter(1), voter(3), learner(2)}));
  EXPECT_FALSE(now.step_towards({voter(1), {.id = NodeId{3}, .incarnation = {9}}}));
  EXPECT_FALSE(now.step_towards({voter(1), voter(1)}));
  EXPECT_FALSE(now.step_towards({learner(4)}));
}

TEST(LogOutline, AgreesWithAListOfTerms) {
  for_seeds(100, [](Random& random) {
    LogOutline outline;
    std::vector<Term> terms(1);
    uint64_t start = 0;
    for (int step = 0; step < 200; ++step) {
      const uint64_t somewhere = random.between(start, terms.size() - 1);
      if (random.chance(0.85)) {
        outline.append({terms.emplace_back(terms.back() + (random.chance(0.3) ? 2 : 0))});
      } else if (random.chance(0.5)) {
        outline.drop_after({somewhere});
        terms.resize(somewhere + 1);
      } else {
        outline.drop_through({start = somewhere});
      }
      const LogPosition limit{{random.below(terms.back().value + 2)},
                              {random.below(terms.size() + 2)}};
      uint64_t within = terms.size() - 1;
      while (within > start && (within > limit.index.value || terms[within] > limit.term)) --within;
      ASSERT_EQ(outline.last_within(limit), (LogPosition{terms[within], {within}}));
      ASSERT_EQ(outline.start(), (LogPosition{terms[start], {start}}));
      ASSERT_EQ(outline.last(), (LogPosition{terms.back(), {terms.size() - 1}}));
    }
  });
}

TEST(LogOutline, GoesBackToTheOldMembershipWhenTheNewOneIsCutOff) {
  LogOutline outline({}, {{}, NodeId{1}, {voter(1)}});
  outline.append({Term{1}, EntryKind::kMembership, encode(Membership{{1}, NodeId{2}, {voter(2)}})});
  EXPECT_TRUE(outline.membership().is_voter(NodeId{2}));
  outline.drop_after({});
  EXPECT_TRUE(outline.membership().is_voter(NodeId{1}));
}

}  // namespace
}  // namespace ikada
