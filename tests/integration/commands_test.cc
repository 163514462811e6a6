// The data commands, `status`, `dev` and `ikada-bench`, as a script would use them.

#include <csignal>

#include "base/limits.h"
#include "tests/integration/fixture.h"

namespace ikada::tests {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::StartsWith;
using namespace std::string_literals;

class Commands : public ClusterTest {
 protected:
  void SetUp() override { launch(1); }

  Ended bench(const Command& arguments) {
    const Command common{"--config", config(), "--seconds=0.2", "--keys=500", "--json"};
    return Program(built("ikada-bench") + common + arguments).finish();
  }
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

TEST_F(Commands, TheBenchmarkKeepsToItsOwnKeyspace) {
  const auto clean_run = prints(ContainsRegex(R"(^\{"ops_per_s":[1-9].*"errors":0,)"));
  EXPECT_THAT(bench({"--workload=put"}), clean_run);
  EXPECT_THAT(bench({"--workload=get", "--value-size=3000"}), clean_run);
  EXPECT_THAT(bench({"--no-batch", "--in-flight=1"}), clean_run);
  EXPECT_THAT(bench({"--rate=1000"}), AllOf(clean_run, prints(HasSubstr(R"("rate":1000.0)"))));
  EXPECT_THAT(bench({"--workload=ycsb-a"}), exits(2, "'ycsb-a' is not available"));
  EXPECT_THAT(ikada({"scan"}), prints(""));
}

TEST_F(Commands, TheBenchmarkNoticesAWrongValue) {
  Program reader(built("ikada-bench") +
                 Command{"--config", config(), "--workload=get", "--keys=1", "--seconds=2"});
  ClientSettings theirs = settings();
  theirs.keyspace = 1;
  Client meddler(theirs);
  while (!reader.process().wait(1ms)) meddler.put("key:000000000000", "wrong");
  EXPECT_THAT(reader.finish(), exits(1, "some reads were wrong"));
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
    await("dev to be ready", [&] {
      return dev.output().find("IKADA_CONFIG") != std::string::npos || dev.process().wait(0s);
    });
    return dev;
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

TEST_F(Dev, GivesUpWhenTheClusterCannotForm) {
  init(3);
  const auto squatter = UdpPort::open(address({3}), kDefaultMtu).value();
  EXPECT_THAT(start_dev().finish(), exits(2, "cannot start without the nodes that ended"));
}

TEST_F(Dev, WithDpdkServesClientsAndLeavesNoNodeBehindEvenIfKilled) {
  if (geteuid() != 0) GTEST_SKIP() << "namespaces need root";
  Program& dev = start_dev(Command{"--dpdk"} + small_node());
  const std::string output = dev.output();
  const size_t option = output.find("--net=");
  const Command nsenter{"nsenter", output.substr(option, output.find(' ', option) - option)};
  EXPECT_THAT(Program(nsenter + ikada_command({"add", "n", "1"})).finish(), prints("1\n"));

  dev.process().signal(SIGKILL);
  for (const uint32_t id : {1, 2, 3}) await("a node to end", [&] { return !runs(process_of(id)); });
}

}  // namespace
}  // namespace ikada::tests
