// Keys, as operators and clients of real nodes meet them.

#include "cli/key_files.h"
#include "tests/integration/fixture.h"

namespace ikada::tests {
namespace {

using testing::HasSubstr;

class Keys : public ClusterTest {
 protected:
  Ended with(const std::string& settings_file, const Command& arguments) {
    return run_ikada(Command{"--config", folder_ / settings_file, "--timeout", "60"} + arguments);
  }

  // One step of a rotation, which all three nodes must then notice.
  void rotate(const std::string& step, const std::string& role) {
    std::map<const Program*, size_t> seen;
    for (const Program* node : nodes_) seen[node] = node->errors().size();
    ASSERT_THAT(run_ikada({"key", step, folder_.path(), role}), succeeds());
    for (const Program* node : nodes_) {
      await("new keys", [&] {
        return node->errors().find("keys have changed", seen[node]) != std::string::npos;
      });
    }
  }

  std::vector<const Program*> nodes_;
};

TEST_F(Keys, AreInFilesThatOnlyTheirOwnerCanRead) {
  init(1);
  for (const char* name : {"keys.toml", "admin.toml", "client.toml", "node1/keys.toml"}) {
    EXPECT_EQ(fs::status(folder_ / name).permissions(),
              fs::perms::owner_read | fs::perms::owner_write);
  }
}

TEST_F(Keys, LimitWhatTheCommandsMayDo) {
  launch(1);
  write_file(folder_ / "reader.toml", ikada({"client-config", "--read-only"}).output);
  write_file(folder_ / "writer.toml", ikada({"client-config"}).output);
  EXPECT_THAT(with("writer.toml", {"put", "k", "v"}), succeeds());
  EXPECT_THAT(with("reader.toml", {"get", "k"}), prints("v\n"));
  EXPECT_THAT(with("reader.toml", {"put", "k", "w"}), exits(2, "read-only"));
  EXPECT_THAT(with("reader.toml", {"client-config"}), exits(2, "read-only"));
  for (const Command& command :
       {Command{"verify"}, Command{"member", "remove", "1"},
        Command{"member", "add", to_string(address({2}))}, Command{"leader", "transfer", "1"}}) {
    EXPECT_THAT(with("client.toml", command), exits(2, "needs the admin key"));
  }
}

TEST_F(Keys, AWrongOneFailsByTheDeadlineWithTheLikelyCauses) {
  launch(1);
  ClientSettings stranger = settings();
  stranger.key = link::Key(Authority::kAdmin, link::system_entropy()).text();
  stranger.timeout = 100ms;
  const Result result = Client(stranger).put("k", "v");
  EXPECT_EQ(result.status, Status::kUnavailable);
  EXPECT_THAT(std::string(result.reason), HasSubstr("wrong or withdrawn key"));
}

TEST_F(Keys, RotateUnderARunningClusterAndClient) {
  init(3);
  for (uint32_t id = 1; id <= 3; ++id) nodes_.push_back(&start({id}));
  await_healthy();
  fs::copy(config(), folder_ / "old.toml");
  Writer writer(client());
  for (const char* role : {"peer", "admin"}) {
    rotate("add", role);
    EXPECT_THAT(run_ikada({"key", "add", folder_.path(), role}), exits(2, "valid already"));
    EXPECT_THAT(run_ikada({"key", "withdraw", folder_.path(), role}), exits(2, "key switch"));
    rotate("switch", role);
    EXPECT_THAT(run_ikada({"key", "switch", folder_.path(), role}), succeeds());
    EXPECT_THAT(with("old.toml", {"status"}), succeeds());
    rotate("withdraw", role);
    EXPECT_THAT(run_ikada({"key", "withdraw", folder_.path(), role}), exits(2, "only one"));
  }
  EXPECT_THAT(run_ikada({"--config", folder_ / "old.toml", "--timeout", "0.2", "get", "k"}),
              exits(3, "withdrawn key"));
  expect_everywhere(writer);
}

TEST_F(Keys, ABrokenFileLeavesARunningNodeItsKeys) {
  init(1);
  const Program& node = start({1});
  await_healthy();
  write_file(folder({1}) / "keys.toml", "keys = []");
  await("a warning", [&] { return node.errors().contains("one or two peer keys"); });
  EXPECT_THAT(ikada({"put", "k", "v"}), succeeds());
}

TEST_F(Keys, AClientOnAnotherNoiseLibraryPutsAndGets) {
  launch(1);
  const Command python{"/usr/bin/python3", IKADA_NOISE_CLIENT, folder_ / "client.toml"};
  const std::string value(300, 'v');
  EXPECT_THAT(Program(python + Command{"put", "k", value}).finish(), succeeds());
  EXPECT_THAT(Program(python + Command{"get", "k"}).finish(), prints(value + "\n"));
  EXPECT_THAT(ikada({"get", "k"}), prints(value + "\n"));
}

}  // namespace
}  // namespace ikada::tests
