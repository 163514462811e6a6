// The data commands, `status` and `dev`, as a script would use them.

#include <csignal>

#include "base/limits.h"
#include "tests/integration/fixture.h"

namespace ikada::tests {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::StartsWith;
using namespace std::string_literals;

class Commands : public ClusterTest {
 protected:
  void SetUp() override { launch(1); }
};

TEST_F(Commands, PutGetAndDel) {
  EXPECT_THAT(ikada({"get", "k"}), exits(1, "no such key"));
  EXPECT_THAT(ikada({"put", "k", "v"}), prints(""));
  EXPECT_THAT(ikada({"get", "k"}), prints("v\n"));
  EXPECT_THAT(ikada({"get", "k", "--json"}), prints(StartsWith(R"({"key":"k","value":"v",)")));
  EXPECT_THAT(ikada({"del", "k"}), prints(""));
  EXPECT_THAT(ikada({"del", "k"}), exits(1, "no such key"));
}

TEST_F(Commands, AWordThatLooksLikeSyntaxIsStillData) {
  for (const std::string word : {"", "status", "list", "[a,b]", "{}", "-5", "a b", "'a'", "010"}) {
    EXPECT_THAT(ikada({"put", word, word}), succeeds());
    EXPECT_THAT(ikada({"get", word}), prints(word + "\n"));
  }
  EXPECT_THAT(ikada({"put", "--", "--json", "-x"}), prints(""));
  EXPECT_THAT(ikada({"get", "--", "--json"}), prints("-x\n"));
}

TEST_F(Commands, AddCountsBothWaysAndRefusesWhatIsNoNumber) {
  EXPECT_THAT(ikada({"add", "n", "010"}), prints("10\n"));
  EXPECT_THAT(ikada({"add", "n", "-17"}), prints("-7\n"));
  EXPECT_THAT(ikada({"add", "n", "-9223372036854775808"}), exits(2, "would not fit"));
  ASSERT_THAT(ikada({"put", "n", "ten"}), succeeds());
  EXPECT_THAT(ikada({"add", "n", "1"}), exits(2, "not a whole number"));
}

TEST_F(Commands, AnyBytesSurviveEveryKindOfOutput) {
  const std::string bytes = "a\0\t\n\\\xff"s;
  ASSERT_THAT(ikada({"put", "\xfe", "-"}, bytes), succeeds());
  EXPECT_THAT(ikada({"get", "\xfe", "--raw"}), prints(bytes));
  EXPECT_THAT(ikada({"scan"}), prints("\xfe\ta\\x00\\t\\n\\\\\xff\n"));
  EXPECT_THAT(ikada({"scan", "--json"}),
              prints(StartsWith(R"({"key_hex":"fe","value_hex":"6100090a5cff",)")));

  const std::string largest(kMaxValueBytes, '\0');
  ASSERT_THAT(ikada({"put", "k", "-"}, largest), succeeds());
  EXPECT_TRUE(ikada({"get", "k", "--raw"}).output == largest);
}

TEST_F(Commands, ScanPagesThroughItsPrefixAndNoFurther) {
  fill(10'500, 0);
  const Ended scanned = ikada({"scan", "key:00000000"});
  EXPECT_THAT(scanned, prints(StartsWith("key:000000000000\t\nkey:000000000001\t\n")));
  EXPECT_EQ(std::ranges::count(scanned.output, '\n'), 10'000);
  EXPECT_THAT(ikada({"scan", "nothing"}), prints(""));
}

using StatusCommand = ClusterTest;

TEST_F(StatusCommand, NamesTheUnreachableAndCountsTheFailuresToSpare) {
  const auto await_status = [&](const Command& flags, const std::string& pattern) {
    await(pattern,
          [&] { return Value(ikada(Command{"status"} + flags), prints(ContainsRegex(pattern))); });
  };
  launch(3);
  await_status({}, "can take 1 more failure");
  await_status({"--json"}, R"(^\{"shards":\[\{"id":0,"leader":[123],.*"role":"leader","term":)");
  kill({2});
  await_status({}, "\n2 [^\n]* unreachable\n.*can take no more failures");
  EXPECT_THAT(ikada({"verify"}), exits(3, "not a pass"));
}

class Dev : public ClusterTest {
 protected:
  Program& start_dev(const Command& flags = {}) {
    Program& dev = dev_.emplace(built("ikada") + Command{"dev", folder_.path()} + flags);
    await("dev to be ready",
          [&] { return dev.output().contains("IKADA_CONFIG") || dev.process().wait(0s); });
    return dev;
  }

  static Command among_clients(const Program& dev) {
    const std::string output = dev.output();
    const size_t option = output.find("--net=");
    return {"nsenter", output.substr(option, output.find(' ', option) - option)};
  }

  pid_t process_of(uint32_t node) {
    const std::string label = "node " + std::to_string(node) + ": pid ";
    const std::string output = dev_->output();
    return std::stoi(output.substr(output.find(label) + label.size()));
  }

  // A process that has ended has no command line, even if nobody has reaped it.
  static bool runs(pid_t process) {
    return !read_file(fs::path("/proc") / std::to_string(process) / "cmdline").empty();
  }

  std::optional<Program> dev_;
};

TEST_F(Dev, OutlivesAKilledNodeAndKeepsItsDataForTheNextRun) {
  init(3);
  Program& dev = start_dev();
  ::kill(process_of(1), SIGKILL);
  await("the news", [&] { return Value(dev.errors(), HasSubstr("node 1 ended")); });
  EXPECT_THAT(ikada({"put", "k", "v"}), succeeds());
  dev.process().signal(SIGINT);
  EXPECT_THAT(dev.finish(), succeeds());
  EXPECT_FALSE(runs(process_of(2)));

  start_dev();
  EXPECT_THAT(ikada({"get", "k"}), prints("v\n"));
}

TEST_F(Dev, RefusesAFolderThatAnotherIsRunning) {
  init(1);
  start_dev();
  EXPECT_THAT(run_ikada({"dev", folder_.path()}), exits(2, "is running"));
}

TEST_F(Dev, GivesUpWhenTheClusterCannotForm) {
  init(3);
  const auto squatter = UdpPort::open(address({3}), kDefaultMtu).value();
  EXPECT_THAT(start_dev().finish(), exits(2, "cannot start without the nodes that ended"));
}

TEST_F(Dev, WithDpdkServesClientsAndLeavesNoNodeBehindEvenIfKilled) {
  if (geteuid() != 0) GTEST_SKIP() << "namespaces need root";
  Program& dev = start_dev(Command{"--dpdk"} + small_node());
  EXPECT_THAT(Program(among_clients(dev) + ikada_command({"add", "n", "1"})).finish(),
              prints("1\n"));

  dev.process().signal(SIGKILL);
  for (const uint32_t id : {1, 2, 3}) await("a node to end", [&] { return !runs(process_of(id)); });
}

TEST_F(Dev, WithMemifRefusesAFolderThatCannotHoldTheMesh) {
  if (geteuid() != 0) GTEST_SKIP() << "namespaces need root";
  for (const std::string& name : {"a,b"s, "a b"s, std::string(100, 'a')}) {
    EXPECT_THAT(run_ikada({"dev", folder_ / name, "--memif"}), exits(2, "cannot use the socket"));
    EXPECT_FALSE(fs::exists(folder_ / name));
  }
  init(3);
  EXPECT_THAT(start_dev({"--memif"}).finish(), exits(2, "was made without --memif"));
}

TEST_F(Dev, WithMemifServesTheBenchmarkAndTakesBackAKilledNode) {
  if (geteuid() != 0) GTEST_SKIP() << "namespaces need root";
  Program& dev = start_dev(Command{"--memif"} + small_node());
  // Outside the clients' namespace, only shared memory leads to the nodes.
  const Command bench = built("ikada-bench") +
                        Command{"--config",   config(),        "--dpdk", folder_ / "memif.toml",
                                "--keys=500", "--seconds=0.3", "--json"};
  const auto clean_run = prints(ContainsRegex(R"("ops_per_s":[1-9].*"errors":0,.*"port":"dpdk")"));
  EXPECT_THAT(Program(bench + Command{"--workload=ycsb-a", "--value-size=3000"}).finish(),
              clean_run);

  // Node 2 is the client of one link and the server of two.
  ::kill(process_of(2), SIGKILL);
  await("the news", [&] { return Value(dev.errors(), HasSubstr("To start it again")); });
  const std::string news = dev.errors().substr(dev.errors().find("again: ") + 7);
  Program again({"sh", "-c", "exec " + news.substr(0, news.find('\n'))});
  const Command unbatched{"--workload=transfer", "--clients=100", "--in-flight=100", "--no-batch"};
  EXPECT_THAT(Program(bench + unbatched).finish(), clean_run);
  await("the replicas to agree", [&] {
    if (again.process().wait(0s)) throw std::runtime_error("node 2 ended: " + again.errors());
    return Value(Program(among_clients(dev) + ikada_command({"verify"})).finish(), succeeds());
  });
}

}  // namespace
}  // namespace ikada::tests
