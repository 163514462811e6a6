#include <gtest/gtest.h>

#include "tests/raft/group.h"

namespace ikada::raft {
namespace {

TEST(Election, ElectsAndCommitsWithAnyNumberOfVotersAndABareMajority) {
  for (uint32_t voters = 1; voters <= kMaxVoters; ++voters) {
    Group group(voters);
    const auto majority = static_cast<uint32_t>(majority_of(voters));
    for (uint32_t id = majority + 1; id <= voters; ++id) group.crash(id);
    ASSERT_TRUE(group.elect(1)) << voters;
    EXPECT_EQ(group.propose(1), 2);
    EXPECT_EQ(group[1].commit(), 2);
    if (voters == 1) continue;
    group.crash(majority);
    group.propose(1);
    EXPECT_EQ(group[1].commit(), 2);
  }
}

TEST(Election, RefusesACandidateWithAStaleLog) {
  Group group(3);
  group.give_log(1, {1, 1, 1, 1});
  group.give_log(2, {1, 2});
  group.give_log(3, {1, 2, 2});
  EXPECT_FALSE(group.elect(1));
  group.crash(1);
  EXPECT_FALSE(group.elect(2));
  EXPECT_TRUE(group.elect(3));
}

TEST(Election, AnnouncesAVoteOnlyOnceItIsDurable) {
  Group group(3);
  group.crash(3);
  group[2].holds_writes = true;
  EXPECT_FALSE(group.elect(1));
  group[2].holds_writes = false;
  EXPECT_TRUE(group.elect(1));
}

TEST(Election, RemembersItsVoteAcrossARestart) {
  Group group(3);
  ASSERT_TRUE(group.elect(1));
  group.restart(2);
  group.sent.clear();
  group.deliver({3, 2, encode(Message(VoteRequest{{1}, Campaign::kTransfer, {{1}, {9}}}))});
  group.settle();
  EXPECT_FALSE(std::get<VoteReply>(group.sent.at(0).message()).granted);
}

TEST(Election, AnIsolatedServerDoesNotRaiseTheTermOrUnseatTheLeader) {
  Group group(3);
  ASSERT_TRUE(group.elect(1));
  group.let_all_campaign();
  group.isolate(3);
  group.run_for(3s);
  group.heal();
  group.run_for(1s);
  EXPECT_TRUE(group[1].leads());
  EXPECT_EQ(group[3].raft().term(), Term{1});
}

TEST(Election, KeepsItsLeaderThroughAPartialPartitionOrAOneWayCut) {
  using Cuts = std::vector<std::pair<uint32_t, uint32_t>>;
  for (const Cuts& cuts : {Cuts{{1, 3}, {3, 1}}, Cuts{{1, 3}}, Cuts{{3, 1}}}) {
    Group group(3);
    ASSERT_TRUE(group.elect(1));
    group.let_all_campaign();
    for (const auto& [from, to] : cuts) group.cut(from, to);
    group.run_for(5s);
    EXPECT_TRUE(group[1].leads());
    EXPECT_EQ(group[1].raft().term(), Term{1});
  }
}

TEST(Election, ALeaderThatCanSendButNotReceiveGivesWay) {
  Group group(3);
  ASSERT_TRUE(group.elect(1));
  group.let_all_campaign();
  group.cut(2, 1);
  group.cut(3, 1);
  group.run_for(1500ms);
  EXPECT_FALSE(group[1].leads());
  EXPECT_TRUE(group[2].leads() || group[3].leads());
}

TEST(Election, AServerThatLostEntriesVotesAsIfItStillHeldThem) {
  Group group(3);
  group.give_log(1, {1, 1, 1, 1});
  group.give_log(2, {1});
  group.give_log(3, {1, 1});
  group[2].lost_through = {{1}, {4}};
  group.isolate(1);
  EXPECT_FALSE(group.elect(2));
  EXPECT_FALSE(group.elect(3));
  group.heal();
  group.crash(3);
  EXPECT_TRUE(group.elect(1));
}

TEST(Election, TransfersLeadershipAtOnceAfterBringingTheTargetUpToDate) {
  Group group(3);
  ASSERT_TRUE(group.elect(1));
  group.let_all_campaign();
  group.cut(1, 3);
  const uint64_t index = group.propose(1);
  ASSERT_TRUE(group[1].raft().leading()->transfer_to(NodeId{3}));
  EXPECT_FALSE(group[1].raft().leading()->propose("held back"));
  group.heal();
  group.run_for(40ms);
  EXPECT_TRUE(group[3].leads());
  EXPECT_EQ(group[3].commit(), index + 1);
}

TEST(Election, ResumesWritesWhenATransferComesToNothing) {
  Group group(3);
  ASSERT_TRUE(group.elect(1));
  ASSERT_TRUE(group[1].raft().leading()->transfer_to(NodeId{3}));
  group.crash(3);
  group.run_for(400ms);
  const uint64_t index = group.propose(1);
  EXPECT_EQ(group[1].commit(), index);
}

}  // namespace
}  // namespace ikada::raft
