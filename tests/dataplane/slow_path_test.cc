// Large messages on a path where each takes longer than anyone waits for an answer.

#include <gmock/gmock.h>

#include "tests/dataplane/scenario.h"

namespace ikada::sim {
namespace {

const std::string kLargest(kMaxValueBytes, 'v');

class SlowPath : public Scenario {
 public:
  SlowPath() : Scenario(3, 1, roomy()) {}

  // Slows the network to 2 MB/s and a round trip of 30 ms, and returns how much `work` sent.
  size_t bytes_for(const std::function<void()>& work) {
    size_t bytes = 0;
    network.weather = {.min_delay = 15ms, .max_delay = 15ms, .time_per_byte = 500ns};
    network.on_send = [&](const Packet& packet) { bytes += packet.payload.size(); };
    work();
    network.on_send = nullptr;
    return bytes;
  }

 private:
  static dataplane::ReplicaOptions roomy() {
    dataplane::ReplicaOptions options = small_options();
    options.store = {.pool_bytes = 8 * kMiB, .spare_bytes = 8 * kMiB};
    options.log.ring_bytes = 4 * kMiB;
    options.log_bytes = kMiB;
    return options;
  }
};

TEST(SlowPath, CarriesASnapshotAboutOnce) {
  constexpr size_t kValues = 3;
  SlowPath s;
  s.c().kill();
  for (size_t key = 0; key < kValues; ++key) ASSERT_TRUE(s.put(std::to_string(key), kLargest).ok());
  s.run_for(1s);
  s.c().start();
  const size_t bytes = s.bytes_for(
      [&] { s.await([&] { return s.c().counters().snapshots_installed == 1; }, "a snapshot"); });
  EXPECT_LT(bytes, kValues * kLargest.size() * 3 / 2);
}

TEST(SlowPath, CarriesALargeReplyAboutOnce) {
  SlowPath s;
  ASSERT_TRUE(s.put("k", kLargest).ok());
  s.run_for(1s);
  EXPECT_LT(s.bytes_for([&] { EXPECT_TRUE(s.get("k").ok()); }), kLargest.size() * 5 / 2);
  EXPECT_LT(s.bytes_for([&] { EXPECT_TRUE(s.commit(Txn().get("k")).ok()); }),
            kLargest.size() * 5 / 2);
}

TEST(LargeReply, IsNotKeptOnceItsClientHasIt) {
  SlowPath s;
  ASSERT_TRUE(s.put("k", kLargest).ok());
  ASSERT_TRUE(s.commit(Txn().get("k")).ok());
  s.run_for(100ms);
  EXPECT_LT(s.b().parts().machine.sessions().saved_bytes(), kKiB);
  EXPECT_EQ(s.add("n").sum, 1);
}

}  // namespace
}  // namespace ikada::sim
