#include <gmock/gmock.h>

#include <thread>

#include "cli/monitor/exposition.h"
#include "cli/monitor/observer.h"
#include "tests/support/seeds.h"

namespace ikada::monitor {
namespace {

TEST(Exposition, KeepsAFamilyTogetherAndALabelAsText) {
  Exposition out;
  for (const char* shard : {"0", "1"}) {
    out.set_labels({{"shard", shard}});
    out.gauge("a", "First.").add(7, {{"text", "\"\\\n"}});
    out.counter("b_total", "Second.").add(1500us);
  }
  EXPECT_EQ(out.text(), R"(# HELP ikada_a First.
# TYPE ikada_a gauge
ikada_a{shard="0",text="\"\\\n"} 7
ikada_a{shard="1",text="\"\\\n"} 7
# HELP ikada_b_total Second.
# TYPE ikada_b_total counter
ikada_b_total{shard="0"} 0.0015
ikada_b_total{shard="1"} 0.0015
)");
}

TEST(Exposition, EachBucketCountsTheValuesUpToItsBound) {
  for_seeds(20, [](Random& random) {
    SizeHistogram sizes;
    std::vector<uint64_t> values(100);
    for (uint64_t& value : values) sizes.record(value = random.next() >> random.between(38, 63));
    Exposition out;
    out.histogram("sizes", "Sizes.").add(sizes);
    const std::string text = out.text();
    for (size_t bucket = 0; bucket + 1 < SizeHistogram::kBuckets; ++bucket) {
      const uint64_t bound = SizeHistogram::bound(bucket);
      const auto within = std::ranges::count_if(values, [&](uint64_t v) { return v <= bound; });
      EXPECT_THAT(text, testing::HasSubstr(fmt::format("{{le=\"{}\"}} {}\n", bound, within)));
    }
    EXPECT_THAT(text, testing::EndsWith("ikada_sizes_bucket{le=\"+Inf\"} 100\n"));
  });
}

TEST(Observer, TellsAWorkerThatStartsFromOneThatIsStuck) {
  dataplane::ReportBox box;
  Observer observer({&box, 1}, 30ms);
  const auto turn = [&](Duration ago) {
    box.tend(Instant::clock::now() - ago, [](auto, auto&) {});
  };
  EXPECT_EQ(observer.worker(), Observer::Worker::kStarting);
  EXPECT_FALSE(observer.report());
  turn(1min);
  EXPECT_EQ(observer.worker(), Observer::Worker::kStuck);
  EXPECT_FALSE(observer.report_with_peers());
  turn(0s);
  EXPECT_EQ(observer.worker(), Observer::Worker::kRunning);
  EXPECT_FALSE(observer.report()) << "it has taken no turn since it was asked";
}

TEST(Observer, GathersTheShardsOfAllWorkersInOrder) {
  std::array<dataplane::ReportBox, 2> boxes;
  Observer observer(boxes, 1min);
  const auto turn = [&](uint16_t worker) {
    boxes.at(worker).tend(Instant::clock::now(), [&](auto, dataplane::Report& report) {
      report.datagrams_sent = 10 + worker;
      report.shards = {{.shard = {worker}}, {.shard = {static_cast<uint16_t>(worker + 2)}}};
    });
  };
  turn(0);
  EXPECT_EQ(observer.worker(), Observer::Worker::kStarting);
  turn(1);
  const auto work = [&](const std::stop_token& stop, uint16_t worker) {
    for (; !stop.stop_requested(); std::this_thread::yield()) turn(worker);
  };
  const std::jthread first(work, 0);
  const std::jthread second(work, 1);
  const NodeReport report = observer.report().value();
  EXPECT_EQ(report.workers.at(1).datagrams_sent, 11U);
  ASSERT_EQ(report.shards.size(), 4U);
  for (size_t i = 0; i < 4; ++i) EXPECT_EQ(report.shards[i].shard.value, i);
}

}  // namespace
}  // namespace ikada::monitor
