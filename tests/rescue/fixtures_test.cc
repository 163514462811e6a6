// Every build opens the files that earlier builds wrote. tests/fixtures/make says what they hold.

#include "tests/integration/fixture.h"

namespace ikada::tests {
namespace {

std::vector<std::string> archives() {
  std::vector<std::string> names;
  for (const fs::path& path : fs::directory_iterator(IKADA_FIXTURES)) {
    if (path.extension() == ".tgz") names.push_back(path.stem());
  }
  return names;
}

class Fixtures : public ClusterTest, public testing::WithParamInterface<std::string> {
 protected:
  void unpack(const fs::path& into) {
    const fs::path archive = fs::path(IKADA_FIXTURES) / (GetParam() + ".tgz");
    ASSERT_THAT(Program({"tar", "-xzf", archive, "-C", into}).finish(), succeeds());
  }

  void expect_contents(const fs::path& rows, const Command& listing) {
    start({1});
    EXPECT_THAT(ikada(listing), prints(read_file(rows)));
    EXPECT_THAT(ikada({"add", "counter", "5", "--id", "once"}), prints("5\n"));
    ClientSettings benchmark = settings();
    benchmark.keyspace = 1;
    EXPECT_EQ(Client(benchmark).scan({}, 10).rows.size(), 3);
  }

  Command one_node() const { return small_node() + Command{"--node", to_string(address({1}))}; }

  TempFolder old_;
};

TEST_P(Fixtures, TheDataFolderServesTheSameKeysVersionsAndMembers) {
  unpack(folder_.path());
  EXPECT_THAT(run_ikada({"inspect", folder({1})}), succeeds());
  expect_contents(folder_ / "final.scan", {"scan", "--json"});
  EXPECT_THAT(ikada({"member", "list", "--json"}), prints(read_file(folder_ / "members.json")));
}

TEST_P(Fixtures, TheDataFolderCanBeRecovered) {
  unpack(old_.path());
  ASSERT_THAT(
      run_ikada(Command{"recover", old_ / "node1", "--into", folder_.path(), "--yes"} + one_node()),
      succeeds());
  expect_contents(old_ / "final.dump", {"dump"});
}

TEST_P(Fixtures, TheBackupRestores) {
  unpack(old_.path());
  ASSERT_THAT(run_ikada(Command{"restore", old_ / "backup", folder_.path()} + one_node()),
              succeeds());
  expect_contents(old_ / "backup.dump", {"dump"});
}

INSTANTIATE_TEST_SUITE_P(Earlier, Fixtures, testing::ValuesIn(archives()),
                         [](const auto& each) { return each.param; });

}  // namespace
}  // namespace ikada::tests
