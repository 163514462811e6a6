#include <gmock/gmock.h>

#include "tests/raft/group.h"
#include "tests/support/seeds.h"

namespace ikada::raft {
namespace {

using testing::ElementsAre;

bool carries_entries(const Letter& letter) {
  return letter.is<Append>() && !std::get<Append>(letter.message()).entries.bytes.empty();
}

TEST(Replication, MakesEveryLogOfFigure7TheLeaders) {
  Group group(7);
  group.give_log(1, {1, 1, 1, 4, 4, 5, 5, 6, 6, 6});
  group.give_log(2, {1, 1, 1, 4, 4, 5, 5, 6, 6});
  group.give_log(3, {1, 1, 1, 4});
  group.give_log(4, {1, 1, 1, 4, 4, 5, 5, 6, 6, 6, 6});
  group.give_log(5, {1, 1, 1, 4, 4, 5, 5, 6, 6, 6, 7, 7});
  group.give_log(6, {1, 1, 1, 4, 4, 4, 4});
  group.give_log(7, {1, 1, 1, 2, 2, 2, 3, 3, 3, 3, 3});
  group.deliver({5, 1, encode(Message(AppendReject{{7}}))});
  ASSERT_TRUE(group.elect(1));
  for (uint32_t id = 1; id <= 7; ++id) {
    EXPECT_THAT(group[id].terms(), ElementsAre(1, 1, 1, 4, 4, 5, 5, 6, 6, 6, 8)) << id;
  }
  // A hint skips whole terms, so each follower needs only one.
  EXPECT_LE(std::ranges::count_if(group.sent, &Letter::is<AppendReject>), 6);
}

TEST(Replication, GathersEntriesWhileTwoGroupsAreUncommitted) {
  Group group(3);
  ASSERT_TRUE(group.elect(1));
  group[2].holds_writes = group[3].holds_writes = true;
  group.sent.clear();
  uint64_t last = 0;
  for (int i = 0; i < 10; ++i) last = group.propose(1);
  EXPECT_EQ(std::ranges::count_if(group.sent, carries_entries), 2 * 2);

  group[2].holds_writes = false;
  group.settle();
  EXPECT_EQ(group[1].commit(), last);
  EXPECT_EQ(std::ranges::count_if(group.sent, carries_entries), 3 * 2);
}

TEST(Replication, RepairsALostLastAppendLongBeforeTheNextHeartbeat) {
  Group group(3, {.heartbeat = 1s, .election_min = 2s, .election_max = 2500ms});
  ASSERT_TRUE(group.elect(1));
  group.drops = carries_entries;
  const uint64_t index = group.propose(1);
  ASSERT_LT(group[1].commit(), index);
  group.drops = nullptr;
  group.run_for(5ms);
  EXPECT_EQ(group[1].commit(), index);
}

// Figure 8 (c): server 1 leads again, and its entry of term 2 has just reached a majority.
void reach_figure_8c(Group& group) {
  group.give_log(1, {1, 2});
  group.give_log(2, {1, 2});
  group.give_log(3, {1});
  group.give_log(4, {1});
  group.give_log(5, {1, 3});
  group.crash(5);
  group.deliver({5, 1, encode(Message(AppendReject{{3}}))});
  group[1].entries_per_append = 1;
  group.drops = [](const Letter& letter) {
    return carries_entries(letter) &&
           (letter.to == 4 || std::get<Append>(letter.message()).previous.index == Index{2});
  };
  ASSERT_TRUE(group.elect(1));
  ASSERT_THAT(group[3].terms(), ElementsAre(1, 2));
  group.drops = nullptr;
}

TEST(Replication, DoesNotCommitAnOldTermsEntryByCountingAsInFigure8) {
  Group group(5);
  reach_figure_8c(group);
  EXPECT_EQ(group[1].commit(), 0);
  group.crash(1);
  group.restart(5);
  ASSERT_TRUE(group.elect(5));
  EXPECT_THAT(group[3].terms(), ElementsAre(1, 3, 5));
}

TEST(Replication, CommitsAnOldTermsEntryThroughOneOfItsOwnAsInFigure8) {
  Group group(5);
  reach_figure_8c(group);
  group.run_for(100ms);
  EXPECT_EQ(group[1].commit(), 3);
  group.crash(1);
  group.restart(5);
  EXPECT_FALSE(group.elect(5));
}

TEST(Replication, LosesOnlyWhatADeadLeaderHadNotBroughtToAMajority) {
  Group group(3);
  ASSERT_TRUE(group.elect(1));
  group.cut(1, 3);
  group.propose(1, "reached a majority");
  group.isolate(1);
  group.propose(1, "did not");
  group.crash(1);
  EXPECT_FALSE(group.elect(3));
  ASSERT_TRUE(group.elect(2));
  EXPECT_THAT(group[3].terms(), ElementsAre(1, 1, 2));
  EXPECT_EQ(group[2].commit(), 3);
}

TEST(Replication, ADeposedLeaderComesBackAsAFollowerAndDropsItsTail) {
  Group group(3);
  ASSERT_TRUE(group.elect(1));
  group.freeze(1);
  ASSERT_TRUE(group.elect(2));
  group.thaw(1);
  ASSERT_TRUE(group[1].leads());
  group.propose(1);
  group.run_for(100ms);
  EXPECT_FALSE(group[1].leads());
  EXPECT_THAT(group[1].terms(), ElementsAre(1, 2));
}

TEST(Replication, CountsTheLeadersOwnCopyOnlyOnceItIsDurable) {
  Group group(3);
  ASSERT_TRUE(group.elect(1));
  group[1].holds_writes = true;
  const uint64_t on_both_followers = group.propose(1);
  group.crash(3);
  group.propose(1);
  EXPECT_EQ(group[1].commit(), on_both_followers);
}

TEST(Replication, AHeartbeatReplyReportsWhatIsDurableNotWhatWasReceived) {
  Group group(3);
  ASSERT_TRUE(group.elect(1));
  group.crash(3);
  group[2].holds_writes = true;
  const uint64_t index = group.propose(1);
  group.run_for(200ms);
  EXPECT_EQ(group[1].commit(), index - 1);
  group[2].holds_writes = false;
  group.settle();
  EXPECT_EQ(group[1].commit(), index);
}

TEST(Replication, AFollowerCommitsNoFurtherThanTheMessageProved) {
  Group group(3);
  group.give_log(2, {1, 1, 1});
  group.deliver({1, 2, encode(Message(Append{{2}, 1, {{1}, {2}}, {4}}))});
  EXPECT_EQ(group[2].commit(), 2);
}

TEST(Replication, AnIdleFollowerLearnsOfACommitWithinOneHeartbeat) {
  Group group(3);
  ASSERT_TRUE(group.elect(1));
  const uint64_t index = group.propose(1);
  group.run_for(Timing().heartbeat);
  EXPECT_EQ(group[3].commit(), index);
}

TEST(Replication, OldMessagesChangeNothingWhenReplayedInAnyOrder) {
  for_seeds(20, [](Random& random) {
    Group group(3);
    for (const uint32_t leader : {1, 2, 1}) {
      for (uint32_t id = 1; id <= 3; ++id) group.restart(id);
      ASSERT_TRUE(group.elect(leader));
      for (int i = 0; i < 5; ++i) group.propose(leader);
    }
    group.run_for(50ms);
    for (uint32_t id = 1; id <= 3; ++id) group[id].compact_through(10);
    const std::vector<Letter> history = group.sent;
    const uint64_t appended = group[2].appended;
    for (int i = 0; i < 300; ++i) {
      group.deliver(history[random.below(history.size())]);
      ASSERT_EQ(group[1].raft().leading()->followers()[0].match(), Index{18});
      if (random.chance(0.3)) group.settle();
    }
    EXPECT_EQ(group[2].appended, appended);
    EXPECT_EQ(group[2].log().last().index, Index{18});
  });
}

TEST(Replication, PipelinesUpToAWindowOfBytesAndNoFurther) {
  Group group(3);
  ASSERT_TRUE(group.elect(1));
  group.cut(3, 1);
  for (int i = 0; i < 100; ++i) group.propose(1, std::string(1000, 'x'));
  EXPECT_EQ(group[1].commit(), 101);
  EXPECT_EQ(group[3].terms().size(), 1 + divide_up(16 * kKiB, 1011));
}

TEST(Replication, ResendsOnlyTheLostMessageAndWithoutWaitingForATimer) {
  Group group(2);
  ASSERT_TRUE(group.elect(1));
  group.sent.clear();
  int seen = 0;
  group.drops = [&](const Letter& letter) { return carries_entries(letter) && ++seen == 3; };
  const uint64_t last = group.propose(1, std::string(10 * kMaxEntryPayloadBytes, 'x'));
  EXPECT_EQ(group[1].commit(), last);
  EXPECT_EQ(std::ranges::count_if(group.sent, carries_entries), 11);
}

TEST(Replication, AFollowerBehindTheLogTakesEntriesAtOnceButCountsOnlyWhenRestored) {
  Group group(3);
  ASSERT_TRUE(group.elect(1));
  group.crash(3);
  group.propose(1);
  const uint64_t snapshot = group.propose(1);
  group[1].compact_through(snapshot);
  group.restart(3);
  group.crash(2);
  group.run_for(100ms);
  EXPECT_EQ(group[3].log().start().index.value, snapshot);

  const uint64_t index = group.propose(1);
  EXPECT_EQ(group[3].log().last().index.value, index);
  EXPECT_EQ(group[1].commit(), snapshot);
  group[3].restoring = false;
  group.run_for(40ms);
  EXPECT_EQ(group[1].commit(), index);
}

TEST(Replication, ALeaderThatHasForgottenItsCommitLearnsItFromAFollowerThatIsRestoring) {
  Group group(3);
  ASSERT_TRUE(group.elect(1));
  const uint64_t index = group.propose(1);
  group.run_for(40ms);
  group[3].restoring = true;
  group.crash(2);
  group.crash(1);
  group.restart(1);
  ASSERT_EQ(group[1].commit(), 0);
  ASSERT_TRUE(group.elect(1));
  group.run_for(40ms);
  EXPECT_EQ(group[1].commit(), index);
}

TEST(Replication, CarriesTermsAndIndexesPast31And32Bits) {
  for (const uint64_t edge : {uint64_t{1} << 31, uint64_t{1} << 32}) {
    Group group(3, {}, {{edge - 1}, {edge - 2}});
    ASSERT_TRUE(group.elect(1));
    for (int i = 0; i < 3; ++i) group.propose(1);
    EXPECT_EQ(group[1].commit(), edge + 2);
    EXPECT_THAT(group[3].terms(), ElementsAre(edge, edge, edge, edge));
  }
}

TEST(Replication, SplitsACommandIntoEntriesThatFitADatagram) {
  Group group(1);
  ASSERT_TRUE(group.elect(1));
  EXPECT_EQ(group.propose(1, std::string(kMaxEntryPayloadBytes, 'x')), 2);
  EXPECT_EQ(group.propose(1, std::string(kMaxEntryPayloadBytes + 1, 'x')), 4);
}

TEST(Messages, ThatNoReplicaCouldHaveSentAreMalformed) {
  const auto with = [](const std::string& entries) {
    return well_formed(Append{{2}, 0, {{1}, {1}}, {}, {entries}});
  };
  EXPECT_TRUE(with(encode(Entry{{1}}, Entry{{2}})));
  EXPECT_FALSE(with(encode(Entry{{2}}, Entry{{1}})));
  EXPECT_FALSE(with(encode(Entry{{3}})));
  EXPECT_FALSE(with(encode(Entry{{2}, EntryKind::kMembership, "nonsense"})));
  EXPECT_FALSE(with("cut short"));
  EXPECT_FALSE(well_formed(AppendAck{.received = {1}, .durable = {2}}));
}

}  // namespace
}  // namespace ikada::raft
