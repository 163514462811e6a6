#include <gmock/gmock.h>

#include "tests/dataplane/scenario.h"
#include "tests/sim/damage.h"
#include "tests/support/seeds.h"

namespace ikada::sim {
namespace {

using protocol::Condition;
using testing::HasSubstr;

void cut_power_everywhere(Scenario& s) {
  for (SimNode& node : s.nodes()) node.cut_power();
  s.start_all();
}

TEST(Durability, ALoneVoterAcknowledgesNothingUntilItsOwnWriteIsSynced) {
  Scenario s(1);
  s.a().log.hung = true;
  const auto put = s.begin(protocol::Put{"k", "v"});
  s.run_for(1s);
  EXPECT_FALSE(*put);
  s.a().log.hung = false;
  EXPECT_TRUE(s.finish(put).ok());
}

TEST(Durability, OneSyncedCopyOfThreeIsNotAcknowledged) {
  for (const bool leader_hangs : {true, false}) {
    Scenario s;
    s.c().cut_power();
    (leader_hangs ? s.a() : s.b()).log.hung = true;
    EXPECT_EQ(s.put("k", "v").status, Status::kUnknown);
  }
}

TEST(Durability, EveryAcknowledgedWriteSurvivesPowerCutsEverywhereUnderLoad) {
  for_seeds(10, [](Random& random) {
    Scenario s(3, random.next());
    for (int64_t total = 50; total <= 500; total += 50) {
      std::vector<Scenario::Call> calls;
      for (int i = 0; i < 50; ++i) {
        calls.push_back(s.begin(protocol::Add{"n", 1}));
        s.run_for(random.between(0us, 100us));
      }
      cut_power_everywhere(s);
      for (const auto& call : calls) ASSERT_TRUE(s.finish(call).ok());
      ASSERT_EQ(s.get("n").value, std::to_string(total));
    }
  });
}

TEST(Durability, AWriteOnTwoOfThreeSurvivesAPowerCutOfOneAndTheLossOfTheOther) {
  Scenario s;
  s.isolate(s.c().address);
  ASSERT_TRUE(s.put("k", "v").ok());
  s.b().cut_power();
  s.a().kill();
  s.network.heal();
  s.b().start();
  EXPECT_EQ(s.get("k").value, "v");
}

TEST(Durability, AFailedSyncOfLogVoteOrCheckpointStopsTheNode) {
  for (const Bytes what : {"log", "vote", "checkpoint"}) {
    Scenario s;
    s.run_for(200ms);
    (what == "checkpoint" ? s.b().pages : s.b().log).fail_next_flush = true;
    if (what == "vote") s.admin.transfer_leadership(s.c().id());
    if (what == "checkpoint") s.admin.verify();
    if (what == "log") s.fill(1);
    s.await([&] { return !s.b().running(); }, "a stop", 50ms);
    EXPECT_THAT(s.b().stop_reason(), HasSubstr("cannot sync"));
    s.fill(5);
    s.b().start();
    s.verify();
  }
}

TEST(Durability, ADamagedLogMakesTheRestWaitRatherThanForget) {
  dataplane::ReplicaOptions options = small_options();
  options.log_bytes = 4 * kMiB;
  Scenario s(3, 1, options);
  s.c().kill();
  s.fill(10, "v");
  s.b().shut_down();
  s.a().kill();
  const std::vector<BatchPlace> batches = marked_batches(s.b().log);
  s.b().log.flip_bit(batches[batches.size() - 7].offset + 80);
  s.b().start();
  s.c().start();
  s.run_for(5s);
  EXPECT_EQ(s.leader(), nullptr);
  EXPECT_EQ(s.b().replica().condition(), Condition::kRepairing);

  s.a().start();
  EXPECT_EQ(s.get("key9", from(s.b())).value, "v");
  s.verify();
  EXPECT_EQ(s.b().replica().condition(), Condition::kHealthy);
}

TEST(Durability, AClusterStillFormsIfDamageTakesTheOnlyCopyOfItsFirstEntry) {
  Cluster cluster(1, 3);
  cluster.start_all();
  ASSERT_TRUE(cluster.run_until([&] { return cluster.leader() != nullptr; }));
  SimNode& first = *cluster.leader();
  first.shut_down();
  for (SimNode& node : cluster.nodes()) node.cut_power();
  first.log.flip_bit(marked_batches(first.log).at(0).offset + 80);
  cluster.run_for(1ms);
  cluster.start_all();
  EXPECT_TRUE(
      cluster.run_until([&] { return first.running() && first.parts().raft.commit() > Index{}; }));
}

TEST(Durability, AReplicaWhoseLogIsDamagedStillSuppliesASnapshot) {
  Scenario s(2);
  s.fill(100);
  s.verify();
  for (SimNode& node : s.nodes()) node.shut_down();
  s.a().log.flip_bit(marked_batches(s.a().log).back().offset + 80);
  s.b().pages.truncate(0);
  s.start_all();
  EXPECT_EQ(s.get("key99").value.size(), 1000);
}

TEST(Durability, ADamagedCheckpointIsRefetchedAndItsReplicaDoesNotLeadMeanwhile) {
  const std::vector<std::function<void(SimFile&)>> harms{
      [](SimFile& pages) { pages.truncate(0); },
      [](SimFile& pages) { pages.truncate(TwinRecord::kBlocks * kBlockBytes); },
      [](SimFile& pages) { pages.flip_bit(20), pages.flip_bit(kBlockBytes + 20); }};
  for (const auto& harm : harms) {
    Scenario s;
    s.fill(100);
    s.verify();
    for (SimNode& node : s.nodes()) node.shut_down();
    harm(s.b().pages);
    s.b().clock.set_rate(2);
    s.start_all();
    s.await([&] { return s.b().leads() || s.b().replica().condition() == Condition::kHealthy; },
            "a repair");
    EXPECT_FALSE(s.b().leads());
    EXPECT_EQ(s.get("key99", from(s.b())).value.size(), 1000);
    s.verify();
  }
}

TEST(Durability, ALeaderWithADamagedColdPageFindsItGivesWayAndIsRepaired) {
  Scenario s;
  s.fill(100);
  s.verify();
  s.a().pages.flip_bit(storage::file_offset_of(s.a().parts().store.checkpoint().root.page.page) +
                       99);
  s.await([&] { return s.a().counters().repairs == 1; }, "a repair");
  s.verify();
  EXPECT_FALSE(s.a().leads());
}

TEST(Durability, ADamagedNodeWithNoHealthyPeerServesNothingAndStopsNamingTheFile) {
  for (const size_t voters : {1, 3}) {
    Scenario s(voters);
    s.fill(10);
    s.verify();
    const uint64_t root = storage::file_offset_of(s.a().parts().store.checkpoint().root.page.page);
    for (SimNode& node : s.nodes()) node.shut_down();
    s.a().pages.flip_bit(root + 99);
    s.a().start();
    EXPECT_EQ(s.get("key1", {.stale = true}).status, Status::kUnavailable);
    EXPECT_THAT(s.a().stop_reason(), HasSubstr("pages is damaged"));
  }
}

TEST(Durability, AWipedNodeCanNeitherVoteNorFoundASecondCluster) {
  Scenario s;
  s.c().wipe();  // as if it had never heard of the cluster
  ASSERT_TRUE(s.put("k", "v").ok());
  s.b().wipe();
  s.isolate(s.a().address);
  s.start_all();
  s.run_for(5s);
  EXPECT_FALSE(s.b().leads() || s.c().leads());
  EXPECT_EQ(s.b().parts().log.vote(), Vote{});
  s.network.heal();
  s.await([&] { return !s.b().running(); }, "a stop");
  EXPECT_THAT(s.b().stop_reason(), HasSubstr("wiped"));
}

TEST(Durability, AFollowerRestartsWhereverItIsCutWhileItCheckpointsAndLosesItsTail) {
  for (Duration moment = 0us; moment < 2ms; moment += 25us) {
    Scenario s(3, moment.count());
    s.fill(5);
    s.a().pages.hung = true;
    s.admin.verify();
    s.run_for(5ms);
    s.isolate(s.a().address);
    const auto put = s.begin(protocol::Put{"k", "v"});
    ASSERT_TRUE(s.finish(put).ok());
    s.network.heal();
    s.await([&] { return s.a().counters().truncations == 1; }, "a truncation");
    s.a().pages.hung = false;
    s.run_for(moment);
    s.a().cut_power();
    s.a().start();
    s.verify();
    ASSERT_EQ(s.a().counters().repairs, 0);
  }
}

TEST(Durability, ASnapshotIsNeverPiecedTogetherFromTwoCheckpoints) {
  Scenario s(2);
  s.b().shut_down();
  s.b().pages.truncate(0);
  s.b().start();
  s.a().pause_until(kNever);
  Caller source(s, Authority::kPeer);
  const auto send = [&](const dataplane::PeerBody& body) {
    source.send(s.b().address, protocol::PeerMessage{s.a().id(), s.b().id()}, body);
    s.run_for(5ms);
  };
  send(dataplane::HelloReply{.asker = s.b().parts().log.incarnation(), .can_supply = true});
  const std::string last = source.last_reply();
  const auto transfer =
      decode<dataplane::ChunkRequest>(Bytes(last).substr(last.size() - 24))->transfer;

  send(dataplane::Chunk{
      transfer, 0, dataplane::ChunkKind::kState, Index{2}, {encode(storage::Ledger{})}});
  ASSERT_TRUE(s.b().parts().store.rebuilding());
  send(dataplane::Chunk{transfer, 1, dataplane::ChunkKind::kLastRows, Index{3}});
  EXPECT_EQ(s.b().counters().snapshots_installed, 0);
}

TEST(Durability, ACheckpointNewerThanTheWholeLogIsNoObstacle) {
  Scenario s;
  s.a().log.hung = true;
  s.fill(5);
  s.verify();
  s.a().cut_power();
  s.a().log.hung = false;
  s.a().start();
  EXPECT_GT(s.a().parts().store.checkpoint().index, s.a().parts().log.outline().last().index);
  s.fill(5, "newer");
  s.verify();
}

TEST(Durability, AReplicaWithNoRoomForASecondCopyStillRestores) {
  Scenario s;
  s.fill(3000);
  s.verify();
  s.c().kill();
  s.fill(3000, std::string(1000, 'n'));
  ASSERT_LT(s.c().pages.size(), 2 * s.a().parts().store.checkpoint().root.keys * 1500);
  s.c().disk.full = true;
  s.c().start();
  s.await([&] { return s.c().counters().snapshots_installed == 1; }, "a restore");
  EXPECT_EQ(s.get("key2999", from(s.c())).value, std::string(1000, 'n'));
}

TEST(Durability, ATransactionThatCouldRunOutOfPagesIsRefusedUntilThereIsRoom) {
  Scenario s(1);
  s.fill(4000);
  s.verify();
  Txn scattered;
  for (int key = 0; key < 4000; key += 3) scattered.del("key" + std::to_string(key));
  s.a().disk.full = true;
  EXPECT_THAT(s.commit(scattered).reason, HasSubstr("full"));
  EXPECT_TRUE(s.get("key0").ok());
  EXPECT_TRUE(s.del("key0").ok());
  s.a().disk.full = false;
  s.run_for(300ms);
  EXPECT_TRUE(s.commit(scattered).ok());
}

TEST(Durability, AFullDiskRefusesWritesButNotReadsDeletesOrRestartsAndThenRecovers) {
  Scenario s;
  s.fill(50);
  const std::string large(20'000, 'x');
  s.a().disk.full = true;
  for (int i = 0; i < 100; ++i)
    ASSERT_TRUE(s.put("one full " + std::to_string(i), large).ok()) << i;

  s.b().disk.full = s.c().disk.full = true;
  Result result;
  int attempt = 0;
  for (; result.ok() && attempt < 1000; ++attempt) result = s.put(std::to_string(attempt), large);
  EXPECT_EQ(result.status, Status::kUnavailable);
  EXPECT_THAT(result.reason, HasSubstr("full"));
  cut_power_everywhere(s);
  EXPECT_EQ(s.get(std::to_string(attempt - 1)).status, Status::kNotFound);
  EXPECT_TRUE(s.get("key1").ok());
  EXPECT_TRUE(s.del("key1").ok());

  for (SimNode& node : s.nodes()) node.disk.full = false;
  s.run_for(1s);
  EXPECT_TRUE(s.put("k", large).ok());
  s.verify();
}

}  // namespace
}  // namespace ikada::sim
