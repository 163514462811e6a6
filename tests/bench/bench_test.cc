#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "base/random.h"
#include "bench/dataset.h"
#include "bench/latencies.h"

namespace ikada::bench {
namespace {

TEST(Dataset, EveryKeyHasSixteenBytes) {
  Dataset dataset(0);
  EXPECT_EQ(dataset.key(Dataset::kMaxKeys - 1), "key:999999999999");
  EXPECT_EQ(dataset.key(42), "key:000000000042");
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
  std::vector<double> sorted_us;
  while (sorted_us.size() < 100'000) {
    const Duration latency = random.between(1us, Duration(1us) * (1 << random.below(24)));
    for (uint64_t run = random.between(1, 20); run > 0; --run) {
      latencies.record(latency);
      sorted_us.push_back(static_cast<double>(latency.count()) / 1000);
    }
  }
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

}  // namespace
}  // namespace ikada::bench
