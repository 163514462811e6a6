#include <nlohmann/json.hpp>

#include <future>

#include "tests/integration/fixture.h"

namespace ikada::tests {
namespace {

class Crowd : public ClusterTest {
 protected:
  // Each writes once and is gone without a word. One that was there before them all goes on.
  void churn(int clients) {
    constexpr int kThreads = 4;
    launch(3);
    Client steady = client();
    ASSERT_TRUE(steady.put("steady", "before").ok());
    const auto visit = [&, given = settings()] {
      for (int i = 0; i < clients / kThreads; ++i) ASSERT_TRUE(Client(given).add("visits", 1).ok());
    };
    std::array<std::future<void>, kThreads> threads;
    for (std::future<void>& thread : threads) thread = std::async(std::launch::async, visit);
    for (std::future<void>& thread : threads) thread.get();

    EXPECT_TRUE(steady.put("steady", "after").ok());
    EXPECT_EQ(steady.get("visits").value, std::to_string(clients));
    EXPECT_THAT(ikada({"verify"}), succeeds());
    for (const uint32_t id : voters()) expect_within_memory({id});
  }

  // Each has a socket of its own and a write in flight when the leader is killed.
  void hold(int clients) {
    launch(3);
    edit_file(config(), "# timeout_ms = 5000", "timeout_ms = 60000");
    Program load(built("ikada-bench") + Command{"--config", config(), "--own-sockets", "--clients",
                                                std::to_string(clients), "--in-flight",
                                                std::to_string(clients), "--keys=10000",
                                                "--seconds=6", "--json"});
    await("the load", [&] { return !load.errors().empty(); });
    const NodeId victim = leader();
    kill(victim);
    start(victim);
    const Ended ended = load.finish();
    ASSERT_THAT(ended, succeeds());
    const auto report = nlohmann::json::parse(ended.output);
    RecordProperty("writes in each second", report["per_second"].dump());
    EXPECT_EQ(report["errors"], 0);
    await_healthy();
    EXPECT_THAT(ikada({"verify"}), succeeds());
    for (const uint32_t id : voters()) expect_within_memory({id});
  }
};

// More than the smallest node has links for.
TEST_F(Crowd, ShortLivedClientsEachWriteOnce) { churn(2'000); }

TEST_F(Crowd, ManyClientsOutliveTheirLeader) { hold(500); }

// These take minutes. See docs/testing.md.
TEST_F(Crowd, DISABLED_AHundredThousandShortLivedClientsEachWriteOnce) { churn(100'000); }

TEST_F(Crowd, DISABLED_TenThousandClientsOutliveTheirLeader) {
  memory_mib_ = 1024;
  hold(10'000);
}

}  // namespace
}  // namespace ikada::tests
