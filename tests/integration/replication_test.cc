#include "dataplane/node.h"
#include "tests/integration/fixture.h"

namespace ikada::tests {
namespace {

using testing::AnyOf;
using testing::HasSubstr;

class OnEachWire : public ClusterTest, public testing::WithParamInterface<Wire> {
 protected:
  void SetUp() override {
    if (is_dpdk(GetParam()) && geteuid() != 0) GTEST_SKIP() << "namespaces need root";
    launch(3, {}, GetParam());
  }
};

INSTANTIATE_TEST_SUITE_P(, OnEachWire,
                         testing::Values(Wire::kSockets, Wire::kDpdk, Wire::kTwoWorkersOnSockets,
                                         Wire::kTwoWorkersOnDpdk));

TEST_P(OnEachWire, NoWriteIsLostWhenTheLeaderIsKilled) {
  Writer writer(client());
  const NodeId first = leader();
  kill(first);
  writer.await_progress();
  start(first);
  expect_everywhere(writer);
}

TEST_P(OnEachWire, NoWriteIsLostWhenAllNodesAreKilledUnderLoad) {
  Writer writer(client());
  for (const uint32_t id : {1, 2, 3}) kill({id});
  start_all();
  expect_everywhere(writer);
}

TEST_P(OnEachWire, TheLargestValuesComeBackFromEveryNode) {
  fill(4, kMaxValueBytes);
  for (const uint32_t id : {1, 2, 3}) expect_filled({id}, 4, kMaxValueBytes);
}

using Replication = ClusterTest;

TEST_F(Replication, AClusterFormsOnlyOnceAllItsFoundersHaveStarted) {
  init(3);
  start({1});
  start({2});
  EXPECT_EQ(status_of({1}).condition, protocol::Condition::kFounding);
  await("status to explain", [&] {
    return Value(ikada({"status"}), exits(3, "all its founding nodes must start once"));
  });
  EXPECT_EQ(ikada({"put", "k", "v", "--timeout", "1"}).status, 3);
  start({3});
  EXPECT_THAT(ikada({"put", "k", "v"}), succeeds());
}

TEST_F(Replication, WithoutAMajorityOnlyStaleReadsAreAnswered) {
  launch(3);
  ASSERT_THAT(ikada({"put", "k", "old"}), succeeds());
  await_healthy();
  kill({1});
  kill({2});

  EXPECT_THAT(ikada({"put", "other", "v", "--timeout", "0.5"}).status, AnyOf(3, 4));
  EXPECT_EQ(ikada({"get", "k", "--timeout", "0.5"}).status, 3);
  EXPECT_THAT(ikada({"get", "k", "--stale"}), prints("old\n"));
  await("the leader to step down", [&] { return Value(ikada({"status"}), exits(3, "no leader")); });
  EXPECT_THAT(ikada({"status", "--json"}).output, HasSubstr(R"("leader":null)"));
}

TEST_F(Replication, ANodeThatMissedTheReclaimedLogCatchesUpBySnapshot) {
  constexpr size_t kValueBytes = 16 * kKiB;
  constexpr uint64_t kKeys = 1024;
  launch(3);
  const Index known = status_of({3}).last;
  kill({3});
  await("the log to be reclaimed", [&] {
    fill(kKeys, kValueBytes);
    return std::min(status_of({1}).log_start, status_of({2}).log_start) > known + 100;
  });

  Writer writer(client());
  start({3});
  await_healthy();
  EXPECT_GE(status_of({3}).counters.snapshots_installed, 1U);
  expect_filled({3}, kKeys, kValueBytes);
  expect_everywhere(writer);
}

TEST_F(Replication, TenTimesTheBufferPoolFitsTheMemoryBudget) {
  constexpr size_t kValueBytes = 1000;
  const uint64_t keys = 10 * dataplane::buffer_pool_bytes(dataplane::kMinMemoryBytes) / kValueBytes;
  launch(3);
  fill(keys, kValueBytes);
  for (const uint32_t id : {1, 2, 3}) {
    expect_filled({id}, keys, kValueBytes);
    expect_within_memory({id});
  }
}

TEST_F(Replication, ARollingRestartFailsNoRequest) {
  launch(3);
  Writer writer(client());
  for (const uint32_t id : {1, 2, 3}) {
    ASSERT_THAT(ikada({"leader", "transfer", std::to_string(id)}), succeeds());
    EXPECT_THAT(terminate({id}), succeeds());
    writer.await_progress();
    start({id});
    await_healthy();
  }
  expect_everywhere(writer);
}

}  // namespace
}  // namespace ikada::tests
