// The `ikada` program with no node running.

#include "cli/text.h"
#include "tests/cli/program.h"

namespace ikada::tests {
namespace {

using testing::HasSubstr;

class Usage : public testing::Test {
 protected:
  Ended init(uint32_t nodes, Command flags = {}, const std::string& name = "a") {
    for (uint32_t id = 1; id <= nodes; ++id) flags = flags + Command{"--node", address(id)};
    return run_ikada(Command{"init", folder_ / name} + flags);
  }

  static std::string address(uint32_t id) { return to_string(own_address(id)); }

  Ended serve() { return run_ikada({"serve", folder_ / "a/node1"}); }

  Ended client(const Command& arguments, const std::string& input = "") {
    return run_ikada(Command{"--config", folder_ / "a/admin.toml", "--timeout=0.05"} + arguments,
                     input);
  }

  void take_identity_from(const std::string& node) {
    write_file(identity_, read_file(folder_ / node / "data/identity.toml"));
  }

  TempFolder folder_;
  fs::path identity_ = folder_ / "a/node1/data/identity.toml";
};

TEST_F(Usage, InitSaysWhatToDoNext) {
  const Ended ended = init(0);
  EXPECT_THAT(ended, prints(HasSubstr("node3    # 127.0.0.3:7400")));
  EXPECT_THAT(ended.output, HasSubstr("forms once all its nodes have started"));
  EXPECT_EQ(ended.errors, "");
  EXPECT_TRUE(exists(folder_ / "a/admin.toml"));
}

TEST_F(Usage, InitNeverOverwrites) {
  ASSERT_THAT(init(1), succeeds());
  const std::string before = read_file(identity_);
  EXPECT_THAT(init(3), exits(2, "never overwritten"));
  EXPECT_EQ(read_file(identity_), before);
  EXPECT_FALSE(exists(folder_ / "a/node2"));
}

TEST_F(Usage, InitWarnsOfAnEvenCount) {
  EXPECT_THAT(init(4), exits(0, "4 voters tolerate no more failures than 3"));
}

TEST_F(Usage, NumbersWithALeadingZeroAreDecimal) {
  EXPECT_THAT(init(1, {"--shards", "010", "--replicas", "01"}),
              prints(HasSubstr("with 10 shards")));
  EXPECT_THAT(client({"shard", "move", "09", "010", "10"}), exits(2, "from one node to another"));
  EXPECT_THAT(client({"shard", "move", "064", "1", "2"}), exits(2, "from 0 to 63"));
  EXPECT_THAT(client({"member", "remove", "0x1"}), exits(2, "must be a whole number"));
}

TEST_F(Usage, InitRefusesBadInputAndWritesNothing) {
  EXPECT_THAT(init(10), exits(2, "at most 9 voters"));
  EXPECT_THAT(init(1, {"--node", address(1)}), exits(2, "listed twice"));
  EXPECT_THAT(init(0, {"--node", "localhost:7400"}), exits(2, "not an IPv4 address"));
  EXPECT_THAT(init(0, {"--node", "0.0.0.0:7400"}), exits(2, "not one host's address"));
  EXPECT_THAT(init(3, {"--shards", "65"}), exits(2, "from 1 to 64 shards"));
  EXPECT_THAT(init(3, {"--replicas", "4"}), exits(2, "need as many nodes"));
  EXPECT_THAT(init(3, {"--memory-mib", "1G"}), exits(2, "--memory-mib: must be a whole number"));
  EXPECT_THAT(init(3, {"--heartbeat-ms", "100"}), exits(2, "at least 3 heartbeats"));
  EXPECT_THAT(init(3, {"--cores=1", "--cores=2"}), exits(2, "once, or once for each node"));
  EXPECT_THAT(init(2, {"--cores=1", "--cores=x"}), exits(2, "--cores: must be"));
  EXPECT_THAT(init(1, {"--shards=2", "--cores=1,"}), exits(2, "--cores: must be"));
  EXPECT_THAT(init(1, {"--shards=2", "--cores=1,1"}), exits(2, "names core 1 twice"));
  EXPECT_THAT(init(1, {"--cores=0,1"}), exits(2, "need a shard each, and the cluster has 1"));
  EXPECT_THAT(init(1, {"--cores=0", "--workers=2"}), exits(2, "not the number of cores"));
  EXPECT_THAT(init(0, {"--node=127.0.0.1:65535", "--shards=2", "--workers=2"}),
              exits(2, "none above 65535"));
  EXPECT_THAT(
      init(0, {"--node=127.0.0.1:7400", "--node=127.0.0.1:7401", "--shards=2", "--workers=2"}),
      exits(2, "ports 7400 to 7401, and node 2 is at"));
  EXPECT_TRUE(fs::is_empty(folder_.path()));
}

TEST_F(Usage, ServeExplainsAFolderThatIsNotTheNodes) {
  EXPECT_THAT(serve(), exits(2, "holds no node.toml"));
  ASSERT_THAT(init(3), succeeds());
  ASSERT_THAT(init(3, {}, "b"), succeeds());

  take_identity_from("b/node1");
  EXPECT_THAT(serve(), exits(2, "identity.toml:2: cluster: this data is from another cluster"));
  take_identity_from("a/node2");
  EXPECT_THAT(serve(), exits(2, "identity.toml:3: node: this data is from another node"));
  fs::remove(identity_);
  EXPECT_THAT(serve(), exits(2, "ikada member replace 1"));
}

TEST_F(Usage, BadUsageIsRefused) {
  EXPECT_THAT(run_ikada({}), exits(2, "name a command"));
  EXPECT_THAT(run_ikada({"fetch"}), exits(2, "fetch"));
  EXPECT_THAT(run_ikada({"put", "key"}), exits(2, "VALUE is required"));
  EXPECT_THAT(run_ikada({"put", "-x", "y"}), exits(2, "put -- before"));
  EXPECT_THAT(run_ikada({"gte", "a"}), exits(2, "no command 'gte'"));
  EXPECT_THAT(run_ikada({"get", "key"}), exits(2, "--config or IKADA_CONFIG"));
  EXPECT_THAT(run_ikada({"get", "key", "--timeout", "nan"}), exits(2, "--timeout must be"));
  EXPECT_THAT(run_ikada({"member", "remove", "0"}), exits(2, "NODE"));
  EXPECT_THAT(run_ikada({"member", "add", "--help"}), prints(HasSubstr("--learner")));
}

TEST_F(Usage, InputPastALimitIsRefusedWithoutACluster) {
  ASSERT_THAT(init(1), succeeds());
  EXPECT_THAT(client({"get", std::string(1025, 'k')}), exits(2, "limit of 1 KiB"));
  EXPECT_THAT(client({"put", "k", "-"}, std::string(3'000'000, 'v')), exits(2, "limit of 1 MiB"));
  EXPECT_THAT(client({"add", "k", "1.5"}), exits(2, "not a whole number"));
  EXPECT_THAT(client({"add", "k", "9223372036854775808"}), exits(2, "fits 64 bits"));
}

TEST_F(Usage, WithNoNodeRunningNothingHappens) {
  ASSERT_THAT(init(1), succeeds());
  for (const Command& command : std::vector<Command>{
           {"put", "k", "v"}, {"scan"}, {"verify"}, {"status"}, {"member", "remove", "1"}}) {
    EXPECT_THAT(client(command), exits(3, "no node answered")) << command.front();
  }
  EXPECT_THAT(client({"status"}).output, HasSubstr("unreachable"));
}

TEST_F(Usage, AFailedWriteToStandardOutputIsNotSuccess) {
  const Command redirected{"sh", "-c", "\"$@\" >/dev/full", "sh"};
  Program program(redirected + built("ikada") + Command{"init", folder_ / "a"});
  EXPECT_THAT(program.finish(), exits(4, "cannot write to standard output"));
}

TEST(Text, AShellReadsAQuotedWordAsItWas) {
  const std::string word = "it's a \"$HOME\" `folder` *";
  EXPECT_THAT(Program({"sh", "-c", "printf %s " + cli::for_shell(word)}).finish(), prints(word));
}

}  // namespace
}  // namespace ikada::tests
