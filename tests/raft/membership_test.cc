#include <gmock/gmock.h>

#include "tests/raft/group.h"

namespace ikada::raft {
namespace {

using testing::HasSubstr;

std::string refusal(const Expected<>& result) {
  return result ? "accepted" : result.error().message;
}

TEST(Membership, ALearnerGetsTheLogButNeitherCountsNorCampaigns) {
  Group group(2);
  ASSERT_TRUE(group.elect(1));
  ASSERT_TRUE(group.change(1, {1, 2}, {group.add_server()}));
  group.crash(2);
  const uint64_t index = group.propose(1);
  EXPECT_EQ(group[3].terms(), group[1].terms());
  EXPECT_EQ(group[1].commit(), index - 1);
  EXPECT_FALSE(group.elect(3));
}

TEST(Membership, PromotesOnlyALearnerThatHasCaughtUp) {
  Group group(3);
  ASSERT_TRUE(group.elect(1));
  group.isolate(group.add_server());
  EXPECT_THAT(refusal(group.change(1, {1, 2, 3, 4})), HasSubstr("not caught up"));
  ASSERT_TRUE(group.change(1, {1, 2, 3}, {4}));
  EXPECT_THAT(refusal(group.change(1, {1, 2, 3, 4})), HasSubstr("not caught up"));
  group.heal();
  group.run_for(50ms);
  ASSERT_TRUE(group.change(1, {1, 2, 3, 4}));
  EXPECT_EQ(group[4].raft().membership().find(NodeId{4})->seat, Seat::kVoter);
}

TEST(Membership, AJointQuorumNeedsAMajorityOfEachHalf) {
  for (const uint32_t silent : {2, 4}) {
    Group group(3);
    ASSERT_TRUE(group.elect(1));
    ASSERT_TRUE(group.change(1, {1, 2, 3}, {group.add_server(), group.add_server()}));
    group.keep_together({silent, silent + 1});
    ASSERT_TRUE(group.change(1, {1, 4, 5}));
    EXPECT_LT(group[1].commit(), group[1].raft().membership().index.value);
    group.heal();
    group.run_for(50ms);
    EXPECT_EQ(group[5].raft().membership().members.size(), 3);
  }
}

TEST(Membership, ALeaderChangesNothingUntilItHasCommittedInItsOwnTerm) {
  Group group(4);
  group.drops = [](const Letter& letter) { return letter.is<AppendAck>(); };
  ASSERT_TRUE(group.elect(2));
  EXPECT_THAT(refusal(group.change(2, {1, 2, 3, 4}, {group.add_server()})),
              HasSubstr("in progress"));
}

TEST(Membership, AnIsolatedLeaderCannotRemoveItsWayToAMajority) {
  Group group(3);
  ASSERT_TRUE(group.elect(1));
  group.isolate(1);
  ASSERT_TRUE(group.change(1, {1, 2}));
  EXPECT_THAT(refusal(group.change(1, {1})), HasSubstr("in progress"));
  group.propose(1);
  ASSERT_TRUE(group.elect(2));
  EXPECT_EQ(group[1].commit(), 1);
  group.heal();
  group.run_for(100ms);
  EXPECT_EQ(group[1].raft().membership().members.size(), 3);
}

TEST(Membership, RefusesAChangeThatLeavesNoLiveMajority) {
  Group group(3);
  ASSERT_TRUE(group.elect(1));
  group.crash(3);
  group.run_for(400ms);
  EXPECT_THAT(refusal(group.change(1, {1, 3})), HasSubstr("no live majority"));
  EXPECT_TRUE(group.change(1, {1, 2}));
}

TEST(Membership, ALeaderThatRemovesItselfHandsOverAndThenDisturbsNobody) {
  Group group(3);
  ASSERT_TRUE(group.elect(1));
  group.let_all_campaign();
  ASSERT_TRUE(group.change(1, {2, 3}));
  EXPECT_TRUE(group[2].leads());
  group.run_for(2s);
  EXPECT_EQ(group[2].raft().term(), Term{2});
  EXPECT_FALSE(group[1].leads());
}

}  // namespace
}  // namespace ikada::raft
