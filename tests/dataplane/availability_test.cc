#include <gmock/gmock.h>

#include "protocol/two_phase.h"
#include "tests/dataplane/scenario.h"

namespace ikada::sim {
namespace {

using protocol::Condition;
using testing::HasSubstr;

Duration slowest_of_puts(Scenario& s, int count) {
  Duration slowest{};
  for (int i = 0; i < count; ++i) {
    const Instant start = s.timeline.now();
    EXPECT_TRUE(s.put("k", "v").ok());
    slowest = std::max(slowest, s.timeline.now() - start);
  }
  return slowest;
}

TEST(Availability, ALeaderWhoseDiskHangsSaysSoAndGivesWay) {
  for (const bool log_hangs : {true, false}) {
    Scenario s;
    s.fill(800);
    (log_hangs ? s.a().log : s.a().pages).hung = true;
    s.fill(400, "after");
    s.await([&] { return !s.a().leads(); }, "a new leader", 1s);
    EXPECT_EQ(s.a().replica().condition(), Condition::kDiskStalled);
    EXPECT_EQ(s.get("key0").value, "after");
  }
}

void lock(Scenario& s, Bytes key, ShardId home, uint8_t patience) {
  using namespace protocol;
  const std::string put = encode(Step(Put{key, "prepared"}));
  const Move move = Prepare{{home, SessionId{1}, 1}, patience, {.then = put}};
  ASSERT_TRUE(s.finish(s.begin(Across{encode(move)})).ok());
  ASSERT_FALSE(s.a().parts().machine.locks().empty());
}

TEST(Availability, NothingWaitsForGoodOnAShardThatDoesNotExist) {
  using namespace protocol;
  Scenario s;
  const storage::StateMachine& machine = s.a().parts().machine;
  lock(s, "k", ShardId{5}, 0);
  const std::string none = encode(OperationResult(Decided{}));
  Caller coordinator(s, Authority::kReadWrite);
  coordinator.send(s.a().address, Submit{}, Command(OpenSession{}));
  s.await([&] { return !coordinator.last_reply().empty(); }, "a session");
  const SessionId session =
      std::get<SessionOpened>(decode<Envelope>(coordinator.last_reply())->message).session;
  const Move decide = Decide{{{}, session, 2}, ShardSet::only({5}), 0, {true, none, none}};
  const std::string operation = encode(Operation(Across{encode(decide)}));
  coordinator.send(s.a().address, Submit{}, Command(Write{session, 1, 1, {}, false, {operation}}));
  s.await([&] { return machine.rulings().records().size() == 1; }, "a ruling");

  EXPECT_EQ(s.get("k").status, Status::kNotFound);
  s.await([&] { return machine.rulings().records().empty(); }, "the ruling to be forgotten");
}

TEST(Availability, AReadOfALockedKeyDoesNotCrowdOutOtherReads) {
  using namespace protocol;
  Scenario s;
  lock(s, "locked", {}, kMaxPatience);
  Caller caller(s, Authority::kReadOnly);
  const auto read = [&](Bytes key) {
    caller.send(s.a().address, Read{.query = Get{{encode(key)}}});
  };
  read("free");
  s.await([&] { return !caller.last_reply().empty(); }, "an answer");
  read("locked");
  for (int i = 0; i < 5000; ++i) {
    read("free");
    s.run_for(50us);
  }
  EXPECT_EQ(s.a().parts().meter.totals.reads_shed, 1);
}

TEST(Availability, ATransactionForWhichThePagesMustGrowIsNotDropped) {
  Scenario s;
  s.fill(4000);
  s.verify();
  Txn scattered;
  for (int key = 0; key < 4000; key += 2) scattered.del("key" + std::to_string(key));
  const uint64_t file_bytes = s.a().pages.size();
  const uint64_t shed = s.a().parts().meter.totals.writes_shed;
  EXPECT_TRUE(s.commit(scattered).ok());
  EXPECT_GT(s.a().pages.size(), file_bytes);
  EXPECT_EQ(s.a().parts().meter.totals.writes_shed, shed);
}

TEST(Availability, LatencyFollowsTheFastestMajority) {
  for (const bool dead : {true, false}) {
    for (const bool first : {true, false}) {
      Scenario s;
      SimNode& laggard = first ? s.b() : s.c();
      laggard.disk.min_latency = laggard.disk.max_latency = 50ms;
      if (dead) laggard.kill();
      // Four network hops and at most two disk writes.
      EXPECT_LT(slowest_of_puts(s, 2000), 500us);
    }
  }
}

TEST(Availability, AFollowerWithinTheKeptLogCatchesUpFromTheDiskWithoutASnapshot) {
  dataplane::ReplicaOptions options = small_options();
  options.log_bytes = 4 * kMiB;
  Scenario s(3, 1, options);
  s.c().kill();
  s.fill(500);
  s.c().start();
  s.verify();
  EXPECT_EQ(s.c().counters().snapshots_installed, 0);
}

TEST(Availability, AFollowerConvergesThroughLossUnderLoadWhileTheLeadersLogStaysBounded) {
  Scenario s;
  s.c().kill();
  s.fill(1500);
  s.c().start();
  s.network.weather.loss = 0.02;
  s.await([&] { return s.c().replica().condition() == Condition::kRestoring; }, "a restore");
  EXPECT_EQ(s.a().replica().status().followers.size(), 2);

  const uint64_t checkpoints = s.a().counters().checkpoints;
  for (int round = 0; round < 400 && s.c().counters().snapshots_installed == 0; ++round) s.fill(10);
  EXPECT_EQ(s.c().counters().snapshots_installed, 1);
  EXPECT_GT(s.a().counters().checkpoints, checkpoints + 2);
  s.fill(500);
  EXPECT_EQ(s.c().counters().snapshots_installed, 1);
  EXPECT_LT(s.a().log.size(), 4 * small_options().log_bytes);
  s.verify();
}

TEST(Availability, OverloadSlowsClientsDownWithoutAnElectionAndThenPasses) {
  Scenario s;
  const Term term = s.a().parts().raft.term();
  const std::string value(1000, 'v');
  int acknowledged = 0;
  for (int clients = 0; clients < 60; ++clients) {
    SimClient& client = s.add_client(60s);
    for (int i = 0; i < 100; ++i) {
      ASSERT_TRUE(
          client.core().write(protocol::Put{std::to_string(i), value},
                              [&](const ResultView& result) { acknowledged += result.ok(); }));
    }
  }
  s.await([&] { return acknowledged == 6000; }, "every write", 60s);
  EXPECT_EQ(s.a().parts().raft.term(), term);
  s.run_for(100ms);
  EXPECT_LT(slowest_of_puts(s, 100), 1ms);
}

TEST(Availability, WithoutAMajorityOnlyStaleReadsAnswerEvenAfterARestart) {
  Scenario s;
  s.fill(1, "v");
  s.run_for(100ms);
  for (SimNode& node : s.nodes()) node.cut_power();
  s.b().start();
  EXPECT_EQ(s.get("key0").status, Status::kUnavailable);
  EXPECT_EQ(s.put("k", "v").status, Status::kUnavailable);
  EXPECT_EQ(s.get("key0", {.stale = true}).value, "v");
}

TEST(Availability, ARollingRestartFailsNoRequestAndWaitsForNoTimeout) {
  Scenario s;
  for (int round = 0; round < 6; ++round) {
    SimNode& leader = *s.leader();
    leader.retire();
    EXPECT_LT(slowest_of_puts(s, 20), Timing().election_min / 2);
    EXPECT_FALSE(leader.leads());
    leader.shut_down();
    leader.start();
    s.run_for(200ms);
  }
}

TEST(Availability, ADeadMachineIsReplacedInOneChange) {
  Scenario s;
  s.fill(300);
  s.c().kill();
  SimNode& fresh = s.add_joiner();
  fresh.start();
  std::vector<Member> members = s.admin.members();
  members.push_back(Operator::as_member(fresh, Seat::kLearner));
  s.admin.change_membership(members);
  s.run_for(1s);
  members.back().seat = Seat::kVoter;
  std::erase_if(members, [&](const Member& member) { return member.id == s.c().id(); });
  s.admin.change_membership(members);
  s.verify();
  s.a().kill();
  EXPECT_TRUE(s.put("k", "v").ok());
  EXPECT_TRUE(s.get("key299", from(fresh)).ok());
}

TEST(Availability, APathThatDropsLargeDatagramsIsNamedAndALowerMtuCuresIt) {
  Scenario s;
  s.network.weather.max_payload_bytes = 1400;
  const Result large = s.put("k", std::string(5000, 'v'));
  EXPECT_EQ(large.status, Status::kUnknown);
  EXPECT_THAT(large.reason, HasSubstr("mtu"));

  // This one fits a datagram from the client, but not one between the nodes.
  const std::string value(1300, 'v');
  EXPECT_EQ(s.put("k", value).status, Status::kUnknown);
  EXPECT_THAT(s.a().replica().status().detail, HasSubstr("mtu"));
  for (SimNode& node : s.nodes()) {
    node.shut_down();
    node.mtu = 1400;
  }
  s.start_all();
  EXPECT_TRUE(s.put("k", value).ok());
  s.verify();
}

TEST(Availability, VerifyingDuringACheckpointHoldsUpNoWrite) {
  Scenario s;
  s.fill(5);
  for (SimNode& node : s.nodes()) node.pages.hung = true;
  s.admin.verify();
  s.admin.verify();
  EXPECT_LT(slowest_of_puts(s, 5), 1ms);
}

TEST(Reads, ThatMayBeStaleAreNotAnsweredByARemovedOrABlankNode) {
  Scenario s;
  ASSERT_TRUE(s.put("k", "old").ok());
  std::vector<Member> members = s.admin.members();
  members.pop_back();
  s.admin.change_membership(members);
  s.run_for(1s);
  ASSERT_TRUE(s.put("k", "new").ok());
  std::string seen;
  ASSERT_TRUE(s.add_client(1s).core().get("k", {.stale = true},
                                          [&](const ResultView& result) { seen = result.value; }));
  s.run_for(100ms);
  EXPECT_EQ(seen, "new");

  for (SimNode& node : s.nodes()) node.kill();
  s.nodes().front().wipe();
  s.nodes().front().start();
  EXPECT_EQ(s.get("k", {.stale = true}).status, Status::kUnavailable);
}

TEST(Reads, ALeaderThatAppliesLateWaitsRatherThanTurnTimeBack) {
  dataplane::ReplicaOptions options = small_options();
  options.disk_patience = 10s;
  Scenario s(3, 1, options);
  s.fill(1000);
  ASSERT_TRUE(s.put("x", "old").ok());
  s.a().pages.hung = true;
  s.begin(protocol::Put{"key1", "a page that is not in memory"});
  s.begin(protocol::Put{"x", "new"});
  s.run_for(5ms);
  ASSERT_EQ(s.get("x", from(s.b())).value, "new");
  ASSERT_EQ(s.get("x", from(s.a(), true)).value, "old");

  const auto read = s.begin_get("x");
  s.run_for(100ms);
  EXPECT_FALSE(*read);
  s.a().pages.hung = false;
  EXPECT_EQ(s.finish(read).value, "new");
}

TEST(Reads, SeeTheLastAcknowledgedWriteFromTheFirstMomentOfANewLeader) {
  for (const bool all_restart : {false, true}) {
    Scenario s;
    ASSERT_TRUE(s.put("x", "2").ok());
    s.a().cut_power();
    for (SimNode* node : {&s.b(), &s.c()}) {
      if (all_restart) node->cut_power();
      node->start();
    }
    s.await_leader();
    EXPECT_EQ(s.get("x", from(*s.leader())).value, "2");
  }
}

}  // namespace
}  // namespace ikada::sim
