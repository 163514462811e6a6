#include "cli/folders.h"
#include "tests/integration/fixture.h"

namespace ikada::tests {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Members : public ClusterTest {
 protected:
  std::string place(uint32_t number) const { return to_string(address({number})); }

  void move(NodeId node, const std::string& to) {
    Program command(ikada_command({"member", "move", id_of(node), to}));
    await("the instructions", [&] { return Value(command.errors(), HasSubstr("Waiting")); });
    EXPECT_THAT(terminate(node), succeeds());
    edit_file(folder(node) / "node.toml", to_string(address(node)), to);
    start(node);
    EXPECT_THAT(command.finish(), prints(HasSubstr(to)));
  }
};

TEST_F(Members, ANodeIsAddedAndTheLeaderRemovedUnderLoad) {
  launch(3, {"--heartbeat-ms", "40"});
  Writer writer(client());
  EXPECT_THAT(admit({4}, {"add", place(4)}), exits(0, "4 voters tolerate no more failures than 3"));
  EXPECT_THAT(voters(), ElementsAre(1, 2, 3, 4));
  EXPECT_EQ(cli::read_node(folder({4})).timing.heartbeat, 40ms);

  ASSERT_THAT(ikada({"leader", "transfer", "1"}), prints(ContainsRegex("\n1 [^\n]* leader")));
  EXPECT_THAT(ikada({"member", "remove", "1"}), succeeds());
  EXPECT_THAT(voters(), ElementsAre(2, 3, 4));
  EXPECT_THAT(ikada({"member", "list"}),
              prints(AllOf(HasSubstr(place(4)), Not(HasSubstr(place(1))))));
  expect_everywhere(writer);
}

TEST_F(Members, ADeadNodeIsReplacedUnderLoad) {
  launch(3);
  Writer writer(client());
  kill({2});
  EXPECT_THAT(admit({4}, {"replace", "2", place(4)}), exits(0, "in place of node 2"));
  EXPECT_THAT(voters(), ElementsAre(1, 3, 4));
  expect_everywhere(writer);
}

TEST_F(Members, AWipedNodeIsReplacedAtItsOldAddress) {
  launch(3);
  Writer writer(client());
  EXPECT_THAT(ikada({"member", "replace", "2"}), exits(2, "node 2 still runs"));
  kill({2});
  fs::remove_all(folder({2}));
  EXPECT_THAT(admit({4}, {"replace", "2"}), succeeds());
  EXPECT_THAT(voters(), ElementsAre(1, 3, 4));
  EXPECT_EQ(status_of({2}).node, NodeId{4});
  expect_everywhere(writer);
}

TEST_F(Members, AnAddressChangesUnderLoad) {
  launch(3);
  Writer writer(client());
  move({2}, place(7));
  kill({3});
  writer.await_progress();  // which takes node 2's vote
  start({3});
  expect_everywhere(writer);
}

TEST_F(Members, TheOnlyNodeCanMove) {
  launch(1);
  move({1}, place(7));
  edit_file(config(), place(1), place(7));
  EXPECT_THAT(ikada({"put", "k", "v"}), succeeds());
}

TEST_F(Members, AnInterruptedAdditionResumesAtEveryStep) {
  launch(1);
  const Command add = Command{"member", "add", place(2)} + small_node();
  EXPECT_THAT(ikada(add + Command{"--timeout", "1"}), exits(3, "run this command again"));
  start({2});
  EXPECT_THAT(ikada(add + Command{"--learner"}), prints(HasSubstr("learner")));
  EXPECT_THAT(voters(), ElementsAre(1));
  EXPECT_THAT(ikada({"leader", "transfer", "2"}), exits(2, "cannot lead"));
  for (int run = 0; run < 2; ++run) {
    EXPECT_THAT(ikada(add), succeeds());
    EXPECT_THAT(voters(), ElementsAre(1, 2));
  }
}

TEST_F(Members, AChangeThatWouldHarmTheClusterIsRefused) {
  launch(3);
  EXPECT_THAT(ikada({"member", "add", place(2)}), exits(2, "is the address of node 2"));
  EXPECT_THAT(ikada({"member", "move", "1", place(2)}), exits(2, "is the address of node 2"));
  EXPECT_THAT(ikada({"member", "remove", "9"}), exits(2, "not a member"));
  EXPECT_THAT(ikada({"member", "add", place(4), "--dir", folder({1})}),
              exits(2, "never overwritten"));

  kill({3});
  await_survey("the leader to miss node 3", [](const cli::Survey& found) {
    return found.has_leader() && std::ranges::count(found.leader().followers, false,
                                                    &protocol::FollowerStatus::live) == 1;
  });
  EXPECT_THAT(ikada({"member", "remove", "2"}), exits(2, "majority"));
  EXPECT_THAT(ikada({"leader", "transfer", "3"}), exits(3, "node 3 does not answer"));
  EXPECT_THAT(voters(), ElementsAre(1, 2, 3));
}

}  // namespace
}  // namespace ikada::tests
