#include <gmock/gmock.h>

#include <thread>

#include "dataplane/report_box.h"
#include "tests/dataplane/scenario.h"
#include "tests/support/seeds.h"

namespace ikada::sim {
namespace {

using namespace dataplane;
using testing::AllOf;
using testing::Ge;
using testing::Lt;

Report report_of(SimNode& node) {
  Report report;
  node.worker().report(report);
  return report;
}

ShardReport only_shard_of(SimNode& node) { return report_of(node).shards.at(0); }

Duration mean(const TimeHistogram& times) { return Duration(times.sum / times.count()); }

// What was recorded after `earlier` was copied.
TimeHistogram operator-(TimeHistogram later, const TimeHistogram& earlier) {
  for (size_t i = 0; i < later.counts.size(); ++i) later.counts[i] -= earlier.counts[i];
  later.sum -= earlier.sum;
  return later;
}

template <class H>
void expect_first_bucket_that_fits(uint64_t value) {
  size_t bucket = 0;
  while (bucket + 1 < H::kBuckets && H::bound(bucket) < value) ++bucket;
  EXPECT_EQ(H::bucket_of(value), bucket) << value;
}

TEST(Histogram, AValueGoesIntoTheFirstBucketThatFits) {
  EXPECT_EQ(SizeHistogram::bound(6), 12);
  for (size_t bucket = 0; bucket < SizeHistogram::kBuckets; ++bucket) {
    for (const int step : {-1, 0, 1}) {
      expect_first_bucket_that_fits<SizeHistogram>(SizeHistogram::bound(bucket) + step);
      expect_first_bucket_that_fits<TimeHistogram>(TimeHistogram::bound(bucket) + step);
    }
  }
  for_seeds(500, [](Random& random) {
    expect_first_bucket_that_fits<TimeHistogram>(random.next() >> random.below(64));
  });
}

TEST(Stopwatch, CountsEveryRequestOnceAndNoneAsFasterThanItWas) {
  for_seeds(20, [](Random& random) {
    TimeHistogram times;
    Stopwatch stopwatch(times);
    const uint64_t requests = random.between(1, 2 * Stopwatch::kMaxGroups);
    const Instant end = Instant{} + 1s;
    Duration total{};
    for (uint64_t i = 1; i <= requests; ++i) {
      stopwatch.start(Instant{} + i * 1us, 1, Index{i});
      total += end - (Instant{} + i * 1us);
    }
    stopwatch.stop(end, Index{requests - 1});
    EXPECT_LT(times.count(), requests);
    stopwatch.stop(end, Index{requests});
    EXPECT_EQ(times.count(), requests);
    EXPECT_GE(times.sum, total.count());
    EXPECT_EQ(times.sum == uint64_t(total.count()), requests <= Stopwatch::kMaxGroups);
  });
}

TEST(Profile, GivesEachStageItsTimeAndAnEmptyTurnToIdle) {
  struct : Clock {
    Instant now() const override { return time; }
    Instant time;
  } clock;
  Profile profile(clock);
  for (const bool worked : {true, false}) {
    clock.time += 100us;
    profile.begin_turn(Stage::kReceive);
    clock.time += 3us;
    profile.enter(Stage::kApply);
    clock.time += 5us;
    profile.end_turn(worked);
  }
  StageTimes expected{};
  expected[static_cast<size_t>(Stage::kReceive)] = 3us;
  expected[static_cast<size_t>(Stage::kApply)] = 5us;
  expected[static_cast<size_t>(Stage::kIdle)] = 208us;
  EXPECT_EQ(profile.metrics().stage_times, expected);
  EXPECT_EQ(mean(profile.metrics().busy_turns), 8us);
}

TEST(Metrics, AWritesStagesShowWhichDiskIsSlow) {
  for (const bool leader_is_slow : {true, false}) {
    Scenario s;
    for (SimNode& node : s.nodes()) {
      const bool slow = node.leads() == leader_is_slow;
      node.disk.min_latency = node.disk.max_latency = slow ? 3ms : 100us;
    }
    s.run_for(1s);
    const ReplicaMetrics before = only_shard_of(s.a()).metrics;
    const TimeHistogram appends_before = only_shard_of(s.b()).metrics.append_durable;
    for (int i = 0; i < 10; ++i) {
      ASSERT_TRUE(s.put("k", "v").ok());
      s.run_for(50ms);
    }
    const ReplicaMetrics after = only_shard_of(s.a()).metrics;
    const TimeHistogram replied = after.write_replied - before.write_replied;
    const TimeHistogram appends = only_shard_of(s.b()).metrics.append_durable - appends_before;
    EXPECT_EQ(replied.count(), 10);
    EXPECT_EQ(appends.count(), 10);
    const auto is_slow = [](const TimeHistogram& times) { return mean(times) >= 3ms; };
    EXPECT_EQ(is_slow(after.write_durable - before.write_durable), leader_is_slow);
    for (const TimeHistogram& times :
         {after.write_committed - before.write_committed,
          after.write_applied - before.write_applied, replied, appends}) {
      EXPECT_EQ(is_slow(times), !leader_is_slow);
    }
  }
}

TEST(Metrics, OperationsAreCountedWhereTheyAreDone) {
  Scenario s;
  s.fill(20);
  for (int i = 0; i < 7; ++i) ASSERT_TRUE(s.get("key1", from(s.b())).ok());
  s.run_for(100ms);
  for (SimNode& node : s.nodes()) {
    const ShardReport shard = only_shard_of(node);
    EXPECT_EQ(shard.own.write_operations, 21);  // with the scenario's own
    EXPECT_EQ(shard.own.read_operations, &node == &s.b() ? 7 : 0);
    EXPECT_EQ(shard.log_batch_entries.sum, shard.own.status.last.value);
    EXPECT_GT(shard.cache_hits, 0);
  }
  EXPECT_THAT(report_of(s.b()).bytes_received, AllOf(Ge(20'000), Lt(60'000)));
  EXPECT_GE(report_of(s.a()).bytes_sent, 40'000);
}

TEST(Metrics, AnElectionIsCountedOnceAndReadsWithoutAMajorityAreShed) {
  Scenario s;
  const uint64_t changes = only_shard_of(s.b()).metrics.leader_changes;
  s.a().kill();
  ASSERT_TRUE(s.put("k", "v").ok());
  EXPECT_EQ(only_shard_of(s.b()).metrics.leader_changes, changes + 1);
  EXPECT_GE(only_shard_of(*s.leader()).metrics.campaigns, 1);

  s.c().kill();
  EXPECT_FALSE(s.get("k", from(s.b())).ok());
  EXPECT_GE(only_shard_of(s.b()).metrics.reads_shed, 1);
}

TEST(Metrics, AFollowerHearsThePulsesOfThoseThatLiveOnlyWhenItAsks) {
  Scenario s;
  s.fill(3);
  s.c().kill();
  const auto heard = [&] {
    Report report;
    s.b().worker().report(report);
    return report.views.at(0).peers;
  };
  EXPECT_TRUE(heard().empty());
  for (int i = 0; i < 2; ++i) {
    s.b().worker().ask_for_pulses();
    s.run_for(50ms);
  }
  const std::vector<HeardPulse> peers = heard();
  ASSERT_EQ(peers.size(), 1);
  EXPECT_EQ(peers[0].pulse.status.role, protocol::Role::kLeader);
  EXPECT_EQ(peers[0].pulse.write_latency.counts, only_shard_of(s.a()).metrics.write_replied.counts);
}

TEST(ReportBox, AReaderGetsOnlyWholeReportsMadeAfterItAsked) {
  ReportBox box;
  EXPECT_FALSE(box.last_turn());
  std::atomic<uint64_t> asked = 0;
  const std::jthread worker([&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::yield()) {
      box.tend({}, [&](ReportBox::Request, Report& report) {
        report.worker.busy_turns.counts.fill(asked);
      });
    }
  });
  while (++asked <= 200) {
    box.request(ReportBox::Request::kReport);
    while (box.answer() == nullptr) std::this_thread::yield();
    ASSERT_THAT(box.answer()->worker.busy_turns.counts, testing::Each(asked.load()));
  }
}

}  // namespace
}  // namespace ikada::sim
