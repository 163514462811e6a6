#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>

#include "base/random.h"
#include "bench/client_clock.h"
#include "bench/dataset.h"
#include "bench/plan.h"
#include "bench/plot.h"

namespace ikada::bench {
namespace {

TEST(Dataset, EveryKeyHasSixteenBytes) {
  Dataset dataset(0);
  EXPECT_EQ(dataset.key(Dataset::kMaxKeys - 1), "key:999999999999");
  EXPECT_EQ(dataset.key(42), "key:000000000042");
  EXPECT_EQ(Dataset::number_of("key:000000000042"), 42U);
  EXPECT_EQ(Dataset::number_of("key:00000000004x"), std::nullopt);
}

TEST(Dataset, AValueDependsOnlyOnItsKeyAndSize) {
  for (const size_t size : {1, 7, 64}) {
    Dataset writer(size);
    Dataset reader(size);
    const std::string written(writer.value(5));
    EXPECT_EQ(written.size(), size);
    EXPECT_NE(reader.value(6), written);
    EXPECT_EQ(reader.value(5), written);
  }
}

TEST(Latencies, AgreesWithASortedList) {
  Random random(1);
  Latencies latencies;
  Latencies others;
  std::vector<double> sorted_us;
  while (sorted_us.size() < 100'000) {
    const Duration latency = random.between(1us, Duration(1us) * (1 << random.below(24)));
    for (uint64_t run = random.between(1, 20); run > 0; --run) {
      (random.chance(0.5) ? latencies : others).record(latency);
      sorted_us.push_back(static_cast<double>(latency.count()) / 1000);
    }
  }
  latencies.add(others);
  std::ranges::sort(sorted_us);
  const size_t count = sorted_us.size();

  const Latencies::Summary summary = latencies.summarize();
  EXPECT_EQ(summary.count, count);
  const double total_us = std::accumulate(sorted_us.begin(), sorted_us.end(), 0.0);
  EXPECT_NEAR(summary.mean_us, total_us / static_cast<double>(count), 0.001);
  EXPECT_NEAR(summary.p50_us / sorted_us[count / 2], 1, 0.01);
  EXPECT_NEAR(summary.p99_us / sorted_us[count * 99 / 100], 1, 0.01);
  EXPECT_NEAR(summary.p999_us / sorted_us[count * 999 / 1000], 1, 0.01);
}

TEST(Latencies, TakesNothingAndExtremes) {
  Latencies latencies;
  EXPECT_EQ(latencies.summarize().p99_us, 0);
  latencies.record(0ns);
  latencies.record(1000h);
  EXPECT_EQ(latencies.summarize().count, 2U);
}

TEST(ClientClock, KeepsPaceExceptWhileTheThreadIsBehind) {
  const Instant start;
  ClientClock clock(start);
  clock.advance(start + 1s, start + 999ms);
  EXPECT_EQ(clock.now(), start + 1s);

  for (Instant now = start + 1s; now <= start + 1325ms; now += 1ms) clock.advance(now, start + 1s);
  EXPECT_EQ(clock.now(), start + 1s + 5ms + 320ms / 32);

  clock.advance(start + 1425ms, start + 1425ms);
  EXPECT_EQ(clock.now(), start + 1115ms);
  EXPECT_EQ(clock.real_time_of(start + 1120ms), start + 1430ms);
  EXPECT_EQ(clock.real_time_of(kNever), kNever);
}

TEST(Share, ThreadsTakeEveryTurnOnceBetweenThem) {
  for (const size_t total : {0, 1, 7, 9}) {
    std::vector<int> taken(total);
    for (Share share{0, 3}; share.thread < share.threads; ++share.thread) {
      for (size_t nth = 0; nth < share.of(total); ++nth) ++taken.at(share.turn(nth));
    }
    EXPECT_THAT(taken, testing::Each(1));
  }
}

TEST(Outcome, BlamesTheGeneratorIfItNeverWaitsAndAnOpenLoopIsAlsoLate) {
  Outcome outcome{.busy = 0.5};
  outcome.tally.acknowledged.record(1ms);
  EXPECT_FALSE(outcome.generator_is_bottleneck({}));
  outcome.add({.busy = 0.95});
  EXPECT_TRUE(outcome.generator_is_bottleneck({}));
  EXPECT_FALSE(outcome.generator_is_bottleneck({.rate = 1000}));
  outcome.tally.start_delays = 500us;
  EXPECT_TRUE(outcome.generator_is_bottleneck({.rate = 1000}));
}

TEST(Plot, FitsItsAxesToThePointsAndKeepsItsTitleText) {
  using testing::HasSubstr;
  const std::array<PlotPoint, 3> points{
      {{0, {}}, {20'000, {1, 0, 300, 400, 500}}, {790'000, {1, 0, 2e3, 9e3, 4e4}}}};
  const std::string svg = plot("a <b> & c", points);
  EXPECT_THAT(svg, AllOf(HasSubstr(">100 µs<"), HasSubstr(">100 ms<"), HasSubstr(">800 k<"),
                         Not(HasSubstr(">10 µs<")), Not(HasSubstr(">900 k<"))));
  EXPECT_THAT(svg, HasSubstr("a &lt;b> &amp; c"));
  EXPECT_THAT(svg + plot("", {}), Not(testing::ContainsRegex("nan|inf")));
}

}  // namespace
}  // namespace ikada::bench
