// `ikada-bench` against a real node.

#include <nlohmann/json.hpp>

#include "bench/workloads.h"
#include "tests/integration/fixture.h"

namespace ikada::tests {
namespace {

using nlohmann::json;
using testing::ContainsRegex;
using testing::HasSubstr;

class Bench : public ClusterTest {
 protected:
  void SetUp() override { launch(1); }

  // Short and small, unless the arguments say otherwise.
  Command command(const Command& arguments) const {
    Command words = built("ikada-bench") + Command{"--config", config(), "--json"} + arguments;
    for (const Command& usual : {Command{"--seconds", "0.2"}, Command{"--keys", "500"}}) {
      if (!std::ranges::contains(arguments, usual.front())) words = words + usual;
    }
    return words;
  }

  Ended bench(const Command& arguments) { return Program(command(arguments)).finish(); }

  json clean_run(const Command& arguments) {
    const Ended ended = bench(arguments);
    EXPECT_THAT(ended, prints(ContainsRegex(R"("errors":0,"ops":[1-9])")));
    return json::parse(ended.output);
  }

  Client in_its_keyspace() const {
    ClientSettings theirs = settings();
    theirs.keyspace = 1;
    return Client(theirs);
  }
};

TEST_F(Bench, RunsEveryWorkloadOnSeveralThreadsInItsOwnKeyspace) {
  for (const bench::Workload& workload : bench::kWorkloads) {
    const std::string name(workload.name);
    const json run = clean_run({"--workload", name, "--threads=3", "--in-flight=100"});
    EXPECT_EQ(run["workload"], name);
    EXPECT_EQ(run["loaded"], name != "put");
  }
  EXPECT_THAT(ikada({"scan"}), prints(""));
}

TEST_F(Bench, CopesWithLargeValuesManyClientsAndMoreThanAClientCanQueue) {
  clean_run({"--workload=ycsb-e", "--keys", "20", "--value-size=262144", "--in-flight=2"});
  const Command many{"--workload=ycsb-a", "--clients=200", "--in-flight=200", "--no-batch"};
  EXPECT_EQ(clean_run(many + Command{"--threads=2", "--value-size=3000"})["shared_socket"], true);
  EXPECT_EQ(clean_run(many + Command{"--own-sockets"})["shared_socket"], false);
  clean_run({"--workload=ycsb-f", "--clients=1", "--in-flight=3000", "--no-batch"});
}

TEST_F(Bench, LoadsOnlyWhenItShould) {
  EXPECT_THAT(bench({"--workload=get", "--no-load"}), exits(1, "--no-load needs"));
  clean_run({"--preload", "--keys", "20000", "--rate=10"});
  EXPECT_TRUE(in_its_keyspace().get("key:000000019999").ok());
  EXPECT_EQ(clean_run({"--workload=scan", "--keys", "20000", "--no-load"})["loaded"], false);
}

TEST_F(Bench, AnOpenLoopAccountsForAllThatWasDue) {
  const json run = clean_run({"--rate=1000", "--threads=2"});
  EXPECT_EQ(run["ops"].get<int>() + run["unsent"].get<int>(), 200);

  const json swamped = clean_run({"--rate=10000000", "--in-flight=1"});
  EXPECT_GT(swamped["unsent"], swamped["ops"]);
}

TEST_F(Bench, CountsEachSecondButNotTheWarmUp) {
  const Ended ended = bench({"--warmup=1", "--seconds", "1.2", "--threads=2", "--in-flight=2"});
  const json run = json::parse(ended.output);
  ASSERT_EQ(run["per_second"].size(), 1U);
  EXPECT_LE(run["per_second"][0], run["ops"]);
  EXPECT_THAT(ended.errors,
              ContainsRegex("^warm-up .*\n +1 s +" + run["per_second"][0].dump() + " "));
}

TEST_F(Bench, SweepsOverRatesAndPlotsThem) {
  const json given = clean_run({"--sweep=100,400", "--plot", folder_ / "plot.svg"});
  ASSERT_EQ(given["sweep"].size(), 2U);
  EXPECT_EQ(given["sweep"][1]["rate"], 400);
  EXPECT_THAT(read_file(folder_ / "plot.svg"), HasSubstr("put: 500 keys"));
  EXPECT_EQ(clean_run({"--sweep", "--seconds", "0.05"})["sweep"].size(), 10U);
}

TEST_F(Bench, NoticesAWrongValue) {
  Client meddler = in_its_keyspace();
  for (const std::string workload : {"get", "scan"}) {
    Program reader(command({"--workload", workload, "--keys", "1", "--seconds", "1"}));
    while (!reader.process().wait(1ms)) meddler.put("key:000000000000", "wrong");
    EXPECT_THAT(reader.finish(), exits(1, "some reads were wrong"));
  }
}

TEST_F(Bench, NamesWhatIsWrongWithItsArguments) {
  write_file(folder_ / "dpdk.toml", "address = '198.18.0.9:1024'\n");
  const std::vector<std::pair<Command, std::string>> refusals{
      {{"--workload=ycsb-g"}, "there is no workload 'ycsb-g'"},
      {{"--warmup=-1"}, "--warmup must be from"},
      {{"--sweep=10,fast"}, "commas between them"},
      {{"--sweep=10,0"}, "--sweep must be from"},
      {{"--sweep=10", "--rate=10"}, "excludes"},
      {{"--sweep=10", "--plot", folder_ / "no/such.svg"}, "cannot write"},
      {{"--preload", "--no-load"}, "excludes"},
      {{"--threads=3", "--clients=2"}, "at least --threads"},
      {{"--threads=2", "--cores=0"}, "one core for each"},
      {{"--cores=1023"}, "core 1023"},
      {{"--dpdk", folder_ / "dpdk.toml"}, "dpdk.device is missing"},
      {{"--dpdk", folder_ / "dpdk.toml", "--threads=2"}, "one thread"}};
  for (const auto& [arguments, why] : refusals) EXPECT_THAT(bench(arguments), exits(2, why));
}

}  // namespace
}  // namespace ikada::tests
