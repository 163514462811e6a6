// Nodes with several workers. replication_test.cc runs them on each wire too.

#include <sched.h>

#include <sstream>

#include "tests/integration/fixture.h"

namespace ikada::tests {
namespace {

using testing::HasSubstr;

class TwoWorkers : public ClusterTest {
 protected:
  void init_two(uint32_t nodes, const Command& flags = {}) {
    init(nodes, flags, Wire::kTwoWorkersOnSockets);
  }

  // The CPUs that each of the node's threads may use, by its name.
  std::map<std::string, std::string> threads_of(NodeId node) {
    std::map<std::string, std::string> threads;
    const fs::path tasks = fs::path("/proc") / std::to_string(process_id(node)) / "task";
    for (const fs::directory_entry& task : fs::directory_iterator(tasks)) {
      const std::string status = read_file(task.path() / "status");
      const auto field = [&](const std::string& name) {
        const size_t at = status.find(name) + name.size();
        return status.substr(at, status.find('\n', at) - at);
      };
      threads[field("Name:\t")] = field("Cpus_allowed_list:\t");
    }
    return threads;
  }
};

// By the last that the node's log says of each shard's leader.
ptrdiff_t shards_led(NodeId node, const std::string& log) {
  std::map<int, uint32_t> leaders;
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    if (!line.contains(" leads term ")) continue;
    const auto after = [&](const std::string& word) {
      return std::stoi(line.substr(line.rfind(word) + word.size()));
    };
    leaders[after("shard ")] = after("node ");
  }
  return std::ranges::count_if(leaders, [&](const auto& led) { return led.second == node.value; });
}

TEST_F(TwoWorkers, EachIsPinnedToItsCore) {
  cpu_set_t allowed;
  ASSERT_EQ(sched_getaffinity(0, sizeof allowed, &allowed), 0);
  if (!CPU_ISSET(0, &allowed) || !CPU_ISSET(1, &allowed)) GTEST_SKIP() << "needs cores 0 and 1";
  launch(1, {"--cores=1,0"}, Wire::kTwoWorkersOnSockets);
  auto threads = threads_of({1});
  EXPECT_EQ(std::tie(threads["worker 0"], threads["worker 1"]), std::tuple("1", "0"));
  EXPECT_THAT(terminate({1}), succeeds());
}

TEST_F(TwoWorkers, ACoreThatTheMachineLacksIsRefused) {
  init_two(1, {"--cores=" + std::to_string(sched_getcpu()) + ",1023"});
  EXPECT_THAT(start({1}).finish(), exits(2, "core 1023"));
}

TEST_F(TwoWorkers, TheSecondsPortInUseIsNamed) {
  init_two(1);
  Address second = address({1});
  ++second.port;
  const auto squatter = UdpPort::open(second, kDefaultMtu).value();
  EXPECT_THAT(start({1}).finish(), exits(2, "worker 1 cannot listen on " + to_string(second)));
}

TEST_F(TwoWorkers, ADeadEndOfOneStopsTheNode) {
  init_two(1);
  const fs::path obstacle = folder({1}) / "data/log.1";
  fs::create_directory(obstacle);
  EXPECT_THAT(start({1}).finish(), stops_with(obstacle));
  fs::remove(obstacle);
  start({1});
  fill(100, 10);
}

class TwoWorkersOnEachWire : public ClusterTest, public testing::WithParamInterface<Wire> {};

INSTANTIATE_TEST_SUITE_P(, TwoWorkersOnEachWire,
                         testing::Values(Wire::kTwoWorkersOnSockets, Wire::kTwoWorkersOnDpdk));

TEST_P(TwoWorkersOnEachWire, HandOverEveryShardAndComeBackAsThree) {
  if (is_dpdk(GetParam()) && geteuid() != 0) GTEST_SKIP() << "namespaces need root";
  // A node waits three of these timeouts for its successors.
  init(3, {"--election-max-ms=1500"}, GetParam());
  const std::array nodes{&start({1}), &start({2}), &start({3})};
  Writer writer(client());
  NodeId busiest;
  await("a node to lead two shards", [&] {
    busiest = {busiest.value % 3 + 1};
    return shards_led(busiest, nodes.at(busiest.value - 1)->errors()) >= 2;
  });

  const Ended ended = terminate(busiest);
  EXPECT_THAT(ended, succeeds());
  EXPECT_EQ(shards_led(busiest, ended.errors), 0);
  edit_file(folder(busiest) / "node.toml", "workers = 2", "workers = 3");
  start(busiest);
  expect_everywhere(writer);
}

TEST_F(TwoWorkers, AllTakeNewKeysAndReportUnderLoad) {
  init_two(1);
  const Program& node = start({1});
  Writer writer(client());
  for (const char* step : {"add", "switch", "withdraw"}) {
    const size_t seen = node.errors().size();
    ASSERT_THAT(run_ikada({"key", step, folder_.path(), "admin"}), succeeds());
    await("new keys",
          [&] { return node.errors().find("keys have changed", seen) != std::string::npos; });
  }
  const std::string fetch =
      "import sys, http.client as h; c = h.HTTPConnection(sys.argv[1]); "
      "c.request('GET', '/metrics'); print(c.getresponse().read().decode())";
  const Ended scraped =
      Program({"/usr/bin/python3", "-c", fetch, to_string(address({1}))}).finish();
  EXPECT_THAT(scraped, prints(AllOf(HasSubstr(R"(worker="0")"), HasSubstr(R"(worker="1")"),
                                    HasSubstr(R"(shard="3")"))));
  expect_everywhere(writer);
  EXPECT_THAT(terminate({1}), succeeds());
}

}  // namespace
}  // namespace ikada::tests
