// backup, restore, recover and inspect, on real nodes.

#include <csignal>
#include <fstream>
#include <ranges>

#include "base/crc32c.h"
#include "dataplane/replica/snapshot_source.h"
#include "tests/integration/bank.h"
#include "tests/integration/fixture.h"

namespace ikada::tests {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

constexpr uint64_t kKeys = 20'000;
constexpr size_t kValueBytes = 100;
const std::string kLandmark = "a value that can be found on the disk";

class Rescue : public ClusterTest {
 protected:
  // Moves the cluster's folders to `old_`, so that a new cluster can take its place.
  void set_aside() {
    for (const auto& entry : fs::directory_iterator(folder_.path())) {
      fs::rename(entry, old_ / entry.path().filename());
    }
  }

  Command nodes_at(const std::vector<uint32_t>& ids) const {
    Command flags;
    for (const uint32_t id : ids) flags = flags + Command{"--node", to_string(address({id}))};
    return flags;
  }

  Ended restore(const std::vector<uint32_t>& ids, const Command& flags = {}) {
    return run_ikada(Command{"restore", backup_, folder_.path()} + nodes_at(ids) + small_node() +
                     flags);
  }

  Ended recover(const std::vector<std::string>& survivors, const Command& flags,
                const std::string& answer = "") {
    Command command{"recover", "--into", folder_.path()};
    for (const std::string& name : survivors) command.push_back(old_ / name);
    return run_ikada(command + flags, answer);
  }

  // Returns how many transfers were acknowledged before the first backup began.
  int64_t back_up_during_transfers(const std::vector<fs::path>& files) {
    const Bank bank([&] { return client(); });
    const int64_t moves = bank.await_moves(100);
    for (const fs::path& file : files) {
      EXPECT_THAT(ikada({"backup", file}), succeeds());
      bank.await_moves(10);
    }
    return moves;
  }

  void expect_sound_accounts(int64_t least_moves) {
    const auto total = [&](const std::string& prefix) {
      int64_t sum = 0;
      for_each_row({}, prefix, [&](const KeyValue& row) { sum += std::stoll(row.value); });
      return sum;
    };
    EXPECT_EQ(total("account/"), 0);
    EXPECT_GE(total("moves/"), least_moves);
  }

  // Stops a cluster that was restored or recovered, so that the next can take its place.
  void discard(uint32_t nodes) {
    for (uint32_t id = 1; id <= nodes; ++id) kill({id});
    for (const auto& entry : fs::directory_iterator(folder_.path())) fs::remove_all(entry);
  }

  // Leaves a stopped node in `old_`, with the landmark in its log and its checkpoint, and a backup.
  void run_one_node_and_back_it_up() {
    launch(1);
    ASSERT_THAT(ikada({"put", "landmark", kLandmark}), succeeds());
    fill(kKeys, kValueBytes);
    ASSERT_THAT(ikada({"backup", backup_}), succeeds());
    ASSERT_THAT(ikada({"put", "later", kLandmark}), succeeds());
    ASSERT_THAT(terminate({1}), succeeds());
    set_aside();
  }

  static void patch(const fs::path& path, size_t offset, Bytes bytes) {
    std::fstream(path, std::ios::in | std::ios::out | std::ios::binary)
            .seekp(static_cast<std::streamoff>(offset))
        << bytes;
  }

  // Every copy, since only the node knows which one is live.
  static void damage_landmark(const fs::path& path) {
    const std::string bytes = read_file(path);
    for (size_t at = 0; (at = bytes.find(kLandmark, at + 1)) != std::string::npos;) {
      patch(path, at, "A");
    }
  }

  static uint64_t fingerprint(const fs::path& node) {
    return crc64(read_file(node / "data/log"), crc64(read_file(node / "data/pages")));
  }

  TempFolder old_;
  TempFolder backups_;
  const fs::path backup_ = backups_ / "backup";
};

TEST_F(Rescue, ABackupTakenDuringTransfersRestoresWithTheTotalIntact) {
  launch(3);
  fill(kKeys, kValueBytes);
  const int64_t moves_before = back_up_during_transfers({backup_});
  for (const uint32_t id : {1, 2, 3}) kill({id});
  set_aside();

  ASSERT_THAT(run_ikada({"backup", "--check", backup_}), prints(HasSubstr("is whole")));
  ASSERT_THAT(restore({1, 2, 3}), succeeds());
  start({1});
  start({3});
  expect_sound_accounts(moves_before);
  start({2});
  await_healthy();
  expect_filled({2}, kKeys, kValueBytes);
  EXPECT_THAT(ikada({"verify"}), succeeds());
  EXPECT_EQ(status_of({2}).counters.snapshots_installed, 0);
}

TEST_F(Rescue, BackupsTakenDuringTransfersAcrossShardsRestoreIntoAnyCountWithTheTotalIntact) {
  memory_mib_ = kMemoryMibFor16Shards;
  launch(3, {"--shards", "16"});
  fill(kKeys, kValueBytes);
  ASSERT_THAT(ikada({"add", "once", "5", "--id", "first"}), prints("5\n"));
  const std::map<fs::path, Command> restores{
      {backups_ / "same", {}},
      {backups_ / "five", {"--shards", "5", "--replicas", "2"}},
      {backups_ / "one", {"--shards", "1"}}};
  const auto files = std::views::keys(restores);
  const int64_t moves_before = back_up_during_transfers({files.begin(), files.end()});
  discard(3);

  for (const auto& [file, counts] : restores) {
    SCOPED_TRACE(file);
    fs::rename(file, backup_);
    ASSERT_THAT(restore({1, 2, 3}, counts), succeeds());
    start_all();
    const cli::ClusterSurvey found = await_shards("a leader", &cli::ClusterSurvey::has_any_leader);
    EXPECT_EQ(std::to_string(found.shards().size()), counts.empty() ? "16" : counts[1]);
    expect_sound_accounts(moves_before);
    expect_filled({}, kKeys, kValueBytes);
    EXPECT_THAT(ikada({"add", "once", "5", "--id", "first"}), prints("5\n"));
    EXPECT_THAT(ikada({"verify"}), succeeds());
    discard(3);
  }
}

TEST_F(Rescue, RecoverySettlesTransfersAcrossShardsAndSaysWhichShardsAreLost) {
  memory_mib_ = kMemoryMibFor16Shards;
  launch(3, {"--shards", "6", "--replicas", "1"});
  int64_t moves_before = 0;
  {
    // With node 3 gone, its transactions stay under way in the other shards.
    ClientSettings impatient = settings();
    impatient.timeout = 200ms;
    const Bank bank([&] { return Client(impatient); });
    moves_before = bank.await_moves(200);
    for (const uint32_t id : {3, 2, 1}) kill({id});
  }
  set_aside();
  EXPECT_THAT(run_ikada({"inspect", old_ / "node2", "--json"}),
              prints(AllOf(HasSubstr("\"shard\":1"), HasSubstr("\"shard\":4"))));
  EXPECT_THAT(run_ikada({"inspect", old_ / "node2", "--entries"}), exits(2, "shards 1, 4"));
  EXPECT_THAT(recover({"node1", "node2"}, {}, "no").output,
              AllOf(HasSubstr("LOST: every key of shards 2, 5"), HasSubstr("HALF APPLIED")));

  ASSERT_THAT(recover({"node1", "node2", "node3"}, {"--yes"}),
              prints(HasSubstr("every transaction is whole")));
  start_all();
  expect_sound_accounts(moves_before);
}

TEST_F(Rescue, ANodeThatNeverStartedIsNotDamaged) {
  init(1);
  EXPECT_THAT(run_ikada({"inspect", folder({1})}), exits(0, "has never started"));
}

TEST_F(Rescue, ARestoredClusterKeepsKeyspacesAndRequestIdsAndShutsOutAllThatIsOld) {
  launch(1);
  const auto in_keyspace_7 = [&] {
    ClientSettings other = settings();
    other.keyspace = 7;
    return Client(other);
  };
  const std::string large(kMaxValueBytes, 'x');
  ASSERT_TRUE(in_keyspace_7().put("large", large).ok());
  ASSERT_THAT(ikada({"add", "once", "5", "--id", "first"}), prints("5\n"));
  const uint64_t token_in_backup = client().put("lock", "first holder").version;
  const Ended piped = ikada({"backup", "-"});
  write_file(backup_, piped.output);
  EXPECT_THAT(run_ikada({"backup", "--check", "-"}, piped.output), succeeds());
  const uint64_t later_token = client().put("lock", "second holder").version;
  kill({1});
  set_aside();

  ASSERT_THAT(restore({1}), succeeds());
  start({1});
  EXPECT_TRUE(in_keyspace_7().get("large").value == large);
  EXPECT_THAT(ikada({"add", "once", "5", "--id", "first"}), prints("5\n"));
  EXPECT_EQ(status_of({1}).keys, 3);
  const Result lock = client().get("lock");
  EXPECT_EQ(lock.value, "first holder");
  EXPECT_GT(lock.version, later_token);
  EXPECT_EQ(client().commit(Txn().if_version("lock", token_in_backup)).status, Status::kConflict);
  EXPECT_GT(client().put("lock", "third holder").version, lock.version);
  EXPECT_THAT(run_ikada({"--config", old_ / "admin.toml", "--timeout", "0.3", "get", "lock"}),
              exits(3, "no node"));

  kill({1});
  fs::remove(folder({1}) / "data/pages");
  fs::copy_file(old_ / "node1/data/pages", folder({1}) / "data/pages");
  EXPECT_THAT(start({1}).finish(), stops_with("another cluster"));
}

TEST_F(Rescue, ABackupOverwritesNothingAndAnInterruptedOneLeavesNothing) {
  launch(3);
  write_file(backup_, "precious");
  EXPECT_THAT(ikada({"backup", backup_}), exits(2, "--overwrite"));
  EXPECT_THAT(ikada({"backup", backups_.path(), "--overwrite"}), exits(2, "not a plain file"));
  EXPECT_THAT(ikada({"backup", backup_, "--overwrite", "--from", "4"}), exits(2, "not a member"));
  EXPECT_THAT(run_ikada({"--config", folder_ / "client.toml", "backup", backups_ / "other"}),
              exits(2, "admin"));

  kill({3});
  const auto files = [&] { return std::distance(fs::directory_iterator(backups_.path()), {}); };
  Program stuck(ikada_command({"backup", backup_, "--overwrite", "--from", "3"}));
  await("a draft", [&] { return files() == 2; });
  stuck.process().signal(SIGHUP);
  EXPECT_THAT(stuck.finish(), exits(3, "interrupted"));

  kill({2});
  EXPECT_THAT(ikada({"backup", backup_, "--overwrite", "--timeout", "0.5"}), exits(3, "majority"));
  EXPECT_EQ(files(), 1);
  EXPECT_EQ(read_file(backup_), "precious");

  EXPECT_THAT(ikada({"backup", backup_, "--overwrite", "--stale"}), succeeds());
  EXPECT_THAT(run_ikada({"backup", "--check", backup_, "--json"}), prints(HasSubstr("\"rows\":0")));
  EXPECT_EQ(fs::status(backup_).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(Rescue, ABackupIntoABrokenPipeDoesNotHoldUpTheNext) {
  launch(1);
  fill(kKeys, kValueBytes);
  const Command into_broken_pipe{"bash", "-c", "exec > >(true); wait $!; exec \"$@\"", "bash"};
  for (size_t n = 0; n <= dataplane::SnapshotSource::kMaxBackups; ++n) {
    EXPECT_THAT(Program(into_broken_pipe + ikada_command({"backup", "-"})).finish(),
                exits(4, "standard output"));
  }
}

TEST_F(Rescue, ARestoreWritesNothingFromABadBackupNorOverAClusterNorOutsideItsFolder) {
  run_one_node_and_back_it_up();
  const std::string whole = read_file(backup_);
  const auto untouched = fs::last_write_time(folder_.path());
  write_file(backup_, whole.substr(0, whole.size() - 1));
  EXPECT_THAT(restore({1}), exits(2, "cut short"));
  write_file(backup_, whole);
  patch(backup_, whole.size() - 100, "altered");
  EXPECT_THAT(restore({1}), exits(2, "is damaged"));
  EXPECT_THAT(run_ikada({"backup", "--check", backup_}), exits(2, "is damaged"));
  EXPECT_EQ(fs::last_write_time(folder_.path()), untouched);

  write_file(backup_, whole);
  EXPECT_THAT(run_ikada({"restore", backup_, backup_}), exits(2, "is a file"));
  const fs::path elsewhere = backups_ / "logs";
  ASSERT_THAT(restore({1}, {"--log-folder", elsewhere}), prints(HasSubstr("move")));
  EXPECT_FALSE(exists(elsewhere));
  const uint64_t restored = fingerprint(folder({1}));
  EXPECT_THAT(restore({1}), exits(2, "never overwritten"));
  EXPECT_EQ(fingerprint(folder({1})), restored);

  EXPECT_THAT(start({1}).finish(), stops_with("is missing"));
  fs::create_directory(elsewhere);
  fs::rename(folder({1}) / "data/log", elsewhere / "log");
  start({1});
  expect_filled({1}, kKeys, kValueBytes);
}

TEST_F(Rescue, TwoNodesOfThreeAreDestroyedAndTheThirdMakesAWorkingCluster) {
  launch(3, {"--mtu", "1400"});
  fill(kKeys, kValueBytes);
  ASSERT_THAT(ikada({"backup", backup_, "--from", "3"}), succeeds());  // for its checkpoint
  ASSERT_THAT(ikada({"verify"}), succeeds());
  const std::string large(kMaxValueBytes, 'x');
  const uint64_t old_version = client().put("only in the log", large).version;
  await_healthy();
  EXPECT_THAT(run_ikada({"recover", folder({3}), "--into", old_.path()}), exits(2, "stop that"));
  for (const uint32_t id : {1, 2}) kill({id});
  ASSERT_THAT(terminate({3}), succeeds());
  for (const uint32_t id : {1, 2}) fs::remove_all(folder({id}));
  set_aside();
  const uint64_t survivor = fingerprint(old_ / "node3");

  for (const char* answer : {"", "no\n"}) {
    const Ended declined = recover({"node3"}, {}, answer);
    EXPECT_THAT(declined, exits(2, "nothing was written"));
    EXPECT_THAT(declined.output, ContainsRegex("MAY BE LOST: .* node 1 and node 2"));
    EXPECT_TRUE(is_empty(folder_.path()));
  }
  ASSERT_THAT(recover({"node3"}, {}, "yes\r\n"), succeeds());
  EXPECT_EQ(fingerprint(old_ / "node3"), survivor);
  EXPECT_THAT(read_file(folder({1}) / "node.toml"),
              AllOf(HasSubstr(to_string(address({3}))), HasSubstr("\nmtu = 1400"),
                    HasSubstr("\nmemory_mib = 96")));

  start({1});
  expect_filled({1}, kKeys, kValueBytes);
  const Result found = client().get("only in the log");
  EXPECT_TRUE(found.value == large);
  EXPECT_GT(found.version, old_version);

  Program adding(ikada_command(Command{"member", "add", to_string(address({2}))} + small_node()));
  await("the new node's folder", [&] { return exists(folder({2}) / "node.toml"); });
  start({2});
  EXPECT_THAT(adding.finish(), succeeds());
  EXPECT_THAT(ikada({"put", "new", "write"}), succeeds());
  EXPECT_THAT(ikada({"verify"}), succeeds());
}

TEST_F(Rescue, RecoveryGoesOnFromTheSurvivorThatHasTheMost) {
  launch(3);
  ASSERT_THAT(terminate({1}), succeeds());
  ASSERT_THAT(ikada({"put", "late", "write"}), succeeds());
  for (const uint32_t id : {2, 3}) kill({id});
  set_aside();
  EXPECT_THAT(recover({"node1", "node1"}, {"--yes"}), exits(2, "named twice"));
  ASSERT_THAT(recover({"node1", "node3"}, nodes_at({1, 2, 3}) + small_node() + Command{"--yes"}),
              prints(AllOf(HasSubstr("what node 3 has"), HasSubstr("nothing is lost"))));
  start_all();
  EXPECT_THAT(ikada({"get", "late"}), prints("write\n"));
}

TEST_F(Rescue, ARecoveryThatWaitedForItsAnswerSparesAClusterMadeMeanwhile) {
  run_one_node_and_back_it_up();
  const fs::path go = backups_ / "go";
  const Command slow_to_answer{
      "bash", "-c",
      R"(exec "$@" < <(until [[ -e $0 || ! -e ${0%/*} ]]; do sleep 0.01; done; echo yes))", go};
  Program waiting(slow_to_answer + built("ikada") +
                  Command{"recover", old_ / "node1", "--into", folder_.path()});
  await("the question", [&] { return waiting.errors().contains("Type yes"); });
  ASSERT_THAT(restore({1}), succeeds());
  write_file(go, "");
  EXPECT_THAT(waiting.finish(), exits(2, "never overwritten"));
  start({1});
  expect_filled({1}, kKeys, kValueBytes);
}

TEST_F(Rescue, InspectFindsDamageAndRecoveryUsesWhatIsLeft) {
  run_one_node_and_back_it_up();
  const fs::path node = old_ / "node1";
  for (const char* needless : {"keys.toml", "data/identity.toml"}) fs::remove(node / needless);
  const uint64_t before = fingerprint(node);
  EXPECT_THAT(run_ikada({"inspect", node, "--json"}),
              prints(AllOf(HasSubstr("\"rows\":20001"), HasSubstr("\"damage\":[]"))));
  EXPECT_THAT(run_ikada({"inspect", node, "--entries"}), prints(HasSubstr("\tcommand\t")));
  EXPECT_THAT(run_ikada({"inspect", node, "--keys"}),
              prints(AllOf(HasSubstr("0\tlandmark\t1\t37\n"), Not(HasSubstr(kLandmark)))));
  EXPECT_EQ(fingerprint(node), before);

  patch(node / "data/log", 100, "torn");
  EXPECT_THAT(run_ikada({"inspect", node}), prints(ContainsRegex("log_valid_first_blocks +1")));
  damage_landmark(node / "data/log");
  EXPECT_THAT(run_ikada({"inspect", node}), exits(1, "log has lost entries"));
  fs::remove(node / "data/log");
  EXPECT_THAT(run_ikada({"inspect", node}), exits(1, "log is missing"));
  ASSERT_THAT(recover({"node1"}, {"--yes"}), prints(HasSubstr("MAY BE LOST")));
  start({1});
  expect_filled({1}, kKeys, kValueBytes);

  damage_landmark(node / "data/pages");
  EXPECT_THAT(run_ikada({"inspect", node}), exits(1, "pages is damaged at byte"));
  EXPECT_THAT(run_ikada({"recover", node, "--into", backups_ / "new", "--yes"}),
              exits(2, "restore a backup"));
  EXPECT_FALSE(exists(backups_ / "new"));
}

TEST_F(Rescue, AFileOfANewerReleaseIsRefusedByName) {
  launch(1);
  ASSERT_THAT(terminate({1}), succeeds());
  for (const char* name : {"pages", "log"}) {
    const fs::path path = folder({1}) / "data" / name;
    std::string block = read_file(path).substr(0, kBlockBytes);
    ++block[2 * sizeof(uint32_t)];  // the version follows the checksum and the magic
    stamp_checksum(block);
    patch(path, 0, block + block);
    const std::string complaint = path.string() + " has format version";
    EXPECT_THAT(start({1}).finish(), AllOf(stops_with(complaint), stops_with("newer release")));
    EXPECT_THAT(run_ikada({"inspect", folder({1})}), exits(2, complaint));
    EXPECT_EQ(read_file(path).substr(0, kBlockBytes), block);
  }
}

}  // namespace
}  // namespace ikada::tests
