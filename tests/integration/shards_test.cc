// Clusters of several shards, as an operator runs them.

#include <csignal>
#include <nlohmann/json.hpp>

#include "protocol/sharding.h"
#include "tests/integration/fixture.h"

namespace ikada::tests {
namespace {

using testing::AllOf;
using testing::AnyOf;
using testing::ContainsRegex;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::SizeIs;

class Shards : public ClusterTest {
 protected:
  Shards() { memory_mib_ = kMemoryMibFor16Shards; }

  std::string place(uint32_t number) const { return to_string(address({number})); }

  // Each shard's voters, from the JSON that scripts rely on.
  std::vector<std::vector<uint32_t>> holders() {
    const auto status = nlohmann::json::parse(ikada({"status", "--json"}).output);
    std::vector<std::vector<uint32_t>> all;
    for (const auto& shard : status.at("shards")) {
      std::vector<uint32_t>& nodes = all.emplace_back();
      for (const auto& replica : shard.at("replicas")) {
        EXPECT_EQ(replica.at("seat"), "voter");
        nodes.push_back(replica.at("node"));
      }
    }
    return all;
  }

  // How many replicas each member holds.
  std::vector<size_t> loads() {
    const auto list = nlohmann::json::parse(ikada({"member", "list", "--json"}).output);
    std::vector<size_t> counts;
    for (const auto& member : list.at("members")) counts.push_back(member.at("shards").size());
    return counts;
  }

  static std::string key_in(uint16_t shard, size_t shards) {
    std::string key = "k";
    while (protocol::shard_of(key, shards) != ShardId{shard}) key += 'k';
    return key;
  }
};

TEST_F(Shards, SixteenGrowFromThreeNodesToFiveUnderLoadAndThenLoseANodeForGood) {
  launch(3, {"--shards", "16", "--replicas", "3"});
  Writer writer(client());
  ASSERT_THAT(admit({4}, {"add", place(4)}), exits(0, "[12/12] Shard"));
  ASSERT_THAT(admit({5}, {"add", place(5)}), succeeds());
  EXPECT_THAT(holders(), AllOf(SizeIs(16), Each(SizeIs(3))));
  EXPECT_THAT(loads(), AllOf(SizeIs(5), Each(AnyOf(9, 10))));

  kill({2});
  fs::remove_all(folder({2}));
  writer.await_progress();
  EXPECT_THAT(ikada({"status"}).output, ContainsRegex("! Node 2 does not answer .*\\(shards "));
  ASSERT_THAT(ikada({"member", "remove", "2"}), succeeds());
  EXPECT_THAT(holders(), Each(AllOf(SizeIs(3), Each(AnyOf(1, 3, 4, 5)))));
  expect_everywhere(writer);
  EXPECT_THAT(ikada({"status"}), prints(HasSubstr("can take 1 more failure")));
}

TEST_F(Shards, OneWithoutAMajorityLeavesTheOthersServing) {
  launch(4, {"--shards", "2", "--replicas", "3"});
  ASSERT_THAT(holders(), ElementsAre(ElementsAre(1, 2, 3), ElementsAre(1, 2, 4)));
  for (const uint32_t id : {2, 3}) kill({id});
  await_shards("shard 0 to stop", [](const cli::ClusterSurvey& all) {
    return all.sharded() && all.leaderless() == std::vector{ShardId{0}};
  });

  EXPECT_THAT(ikada({"put", key_in(1, 2), "v"}), succeeds());
  EXPECT_THAT(ikada({"get", key_in(1, 2)}), prints("v\n"));
  EXPECT_THAT(ikada({"get", key_in(0, 2), "--timeout", "0.3"}), exits(3, ""));
  const Ended status = ikada({"status"});
  EXPECT_THAT(status, exits(3, "no leader in shard 0"));
  EXPECT_THAT(status.output, HasSubstr("1 of 2 shards serve"));
  EXPECT_THAT(ikada({"shard", "list", "--key", key_in(1, 2)}),
              prints(HasSubstr("1 2(unreachable) 4")));
  EXPECT_THAT(ikada({"client-config"}), prints(HasSubstr(place(4))));
  EXPECT_THAT(ikada({"member", "remove", "3", "--timeout", "0.3"}), exits(3, "shard 0"));
}

TEST_F(Shards, AReplicaMovesAwayAndBackAndARepeatChangesNothing) {
  launch(3, {"--shards", "3", "--replicas", "1"});
  Writer writer(client());
  for (int run = 0; run < 2; ++run) {
    EXPECT_THAT(ikada({"shard", "move", "1", "2", "3"}), succeeds());
    EXPECT_THAT(holders(), ElementsAre(ElementsAre(1), ElementsAre(3), ElementsAre(3)));
  }
  await("the old files to go", [&] { return !exists(folder({2}) / "data/pages.1"); });
  EXPECT_THAT(ikada({"status"}), prints(ContainsRegex("\n2 [^\n]* idle")));
  EXPECT_THAT(ikada({"shard", "move", "1", "3", "2"}), succeeds());

  EXPECT_THAT(ikada({"shard", "move", "3", "1", "2"}), exits(2, "there is no shard 3"));
  EXPECT_THAT(ikada({"shard", "move", "0", "2", "3"}), exits(2, "no vote in shard 0"));
  EXPECT_THAT(ikada({"shard", "move", "0", "1", "9"}), exits(2, "not a member"));
  EXPECT_THAT(ikada({"shard", "rebalance", "--replicas", "4"}), exits(2, "as many nodes"));
  EXPECT_THAT(ikada({"shard", "rebalance", "--replicas", "3"}), succeeds());
  EXPECT_THAT(ikada({"leader", "transfer", "1", "--shard", "2"}), succeeds());
  EXPECT_THAT(holders(), Each(ElementsAre(1, 2, 3)));
  expect_everywhere(writer);
}

TEST_F(Shards, AnAdditionThatIsKilledAgainAndAgainGoesOnFromWhereItWas) {
  launch(3, {"--shards", "8"});
  Writer writer(client());
  const Command add = Command{"member", "add", place(4)} + small_node();
  EXPECT_THAT(ikada(add + Command{"--timeout", "1"}), exits(3, "run this command again"));
  start({4});
  for (const char* mark : {"[1/", "[2/", "[2/"}) {
    Program command(ikada_command(add));
    await("a move",
          [&] { return Value(command.errors(), HasSubstr(mark)) || command.process().wait(0s); });
    command.process().signal(SIGKILL);
  }
  EXPECT_THAT(ikada(add), succeeds());
  EXPECT_THAT(holders(), Each(SizeIs(3)));
  EXPECT_THAT(loads(), ElementsAre(6, 6, 6, 6));
  EXPECT_THAT(ikada({"shard", "rebalance", "--dry-run", "--json"}), prints("{\"moves\":[]}\n"));
  expect_everywhere(writer);
}

TEST_F(Shards, OneNodeGrowsToThreeReplicasAndADeadNodeIsReplacedAtItsAddress) {
  launch(1, {"--shards", "3"});
  Writer writer(client());
  for (const uint32_t id : {2, 3}) ASSERT_THAT(admit({id}, {"add", place(id)}), succeeds());
  EXPECT_THAT(holders(), Each(ElementsAre(1, 2, 3)));
  kill({2});
  EXPECT_THAT(admit({4}, {"replace", "2"}), succeeds());
  EXPECT_THAT(holders(), Each(ElementsAre(1, 3, 4)));
  expect_everywhere(writer);
}

TEST_F(Shards, ARebalanceRebuildsAReplicaThatCannotBeOpened) {
  launch(3, {"--shards", "2"});
  Writer writer(client());
  ASSERT_THAT(terminate({3}), succeeds());
  write_file(folder({3}) / "data/log.1", std::string(4 * kBlockBytes, 'x'));
  start({3});
  await("the diagnosis", [&] {
    return Value(ikada({"status"}).output, ContainsRegex("3 cannot open .*rebalance` \\(shard 1"));
  });
  EXPECT_THAT(ikada({"shard", "rebalance"}), succeeds());
  EXPECT_THAT(holders(), Each(ElementsAre(1, 2, 3)));
  expect_everywhere(writer);
}

TEST_F(Shards, ImpossibleCountsAreRefusedAndNothingIsWritten) {
  const auto init_with = [&](const Command& flags) {
    return run_ikada(Command{"init", folder_.path()} + flags);
  };
  for (const char* count : {"0", "65"}) {
    EXPECT_THAT(init_with({"--shards", count}), exits(2, "from 1 to 64 shards"));
  }
  EXPECT_THAT(init_with({"--shards", "-1"}), exits(2, "must be a count"));
  EXPECT_THAT(init_with({"--replicas", "0"}), exits(2, "at least one replica"));
  EXPECT_THAT(init_with({"--replicas", "4"}), exits(2, "4 replicas need as many nodes"));
  EXPECT_THAT(init_with({"--shards", "64", "--memory-mib", "96"}), exits(2, "memory_mib of at"));
  EXPECT_TRUE(is_empty(folder_.path()));
}

TEST_F(Shards, ARunningNodeIsNotDrainedWhileItsOnlySuccessorIsSilent) {
  launch(4, {"--shards", "4", "--replicas", "3"});
  kill({4});
  EXPECT_THAT(ikada({"member", "remove", "1"}), exits(3, "only node 4 could take"));
  start({4});
  await_healthy();
  await("the drain", [&] { return ikada({"member", "remove", "1"}).status == 0; });
  EXPECT_THAT(holders(), Each(ElementsAre(2, 3, 4)));
}

}  // namespace
}  // namespace ikada::tests
