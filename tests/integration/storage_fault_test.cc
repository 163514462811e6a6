#include <sched.h>
#include <sys/mount.h>

#include <fstream>

#include "tests/integration/fixture.h"

namespace ikada::tests {
namespace {

constexpr uint64_t kKeys = 2000;
constexpr size_t kValueBytes = 100;
const std::string kLandmark = "a value that can be found on the disk";

class StorageFaults : public ClusterTest {
 protected:
  fs::path file(NodeId node, const char* name) const { return folder(node) / "data" / name; }

  // Flips a bit in every copy of the landmark, since only the node knows which one is live.
  static void damage(const fs::path& path) {
    const std::string bytes = read_file(path);
    ASSERT_NE(bytes.find(kLandmark), std::string::npos) << path;
    std::fstream out(path, std::ios::in | std::ios::out | std::ios::binary);
    for (size_t at = 0; (at = bytes.find(kLandmark, at)) != std::string::npos; ++at) {
      out.seekp(static_cast<std::streamoff>(at)).put(static_cast<char>(bytes[at] ^ 1));
    }
  }

  // Puts the landmark well before the end of the log, where damage cannot pass for a torn write.
  void write_landmark() {
    ASSERT_THAT(ikada({"put", "landmark", kLandmark}), succeeds());
    fill(kKeys, kValueBytes);
    await_healthy();
  }

  void await_checkpoint(NodeId node) {
    const Index written = status_of(node).applied;
    await("a checkpoint", [&] {
      fill(16, kMaxValueBytes);
      return status_of(node).checkpoint >= written;
    });
  }

  void expect_repaired(NodeId node) {
    EXPECT_THAT(ikada({"get", "landmark", "--from", id_of(node)}), prints(kLandmark + "\n"));
    EXPECT_THAT(ikada({"verify"}), succeeds());
    await_healthy();
    EXPECT_GE(status_of(node).counters.repairs, 1U);
  }
};

TEST_F(StorageFaults, ADamagedLogIsRepairedFromThePeers) {
  launch(3);
  write_landmark();
  kill({2});
  damage(file({2}, "log"));
  start({2});
  expect_repaired({2});
}

TEST_F(StorageFaults, ADamagedPageIsRepairedFromThePeers) {
  launch(3);
  write_landmark();
  await_checkpoint({2});
  ASSERT_THAT(terminate({2}), succeeds());
  damage(file({2}, "pages"));
  start({2});
  expect_repaired({2});
}

TEST_F(StorageFaults, WithNoPeerADamagedLogStopsTheNode) {
  launch(1);
  write_landmark();
  kill({1});
  damage(file({1}, "log"));
  EXPECT_THAT(start({1}).finish(), stops_with(file({1}, "log")));
}

TEST_F(StorageFaults, WithNoPeerADamagedPageStopsTheNodeAndIsNotServed) {
  launch(1);
  write_landmark();
  await_checkpoint({1});
  ASSERT_THAT(terminate({1}), succeeds());
  damage(file({1}, "pages"));
  Program& node = start({1});
  await("the node to stop", [&] {
    EXPECT_EQ(ikada({"get", "landmark", "--timeout", "0.5"}).status, 3);
    return node.process().wait(0s).has_value();
  });
  EXPECT_THAT(node.finish(), stops_with(file({1}, "pages")));
}

TEST_F(StorageFaults, AWipedNodeCannotVoteEvenWithItsInitFolderCopiedBack) {
  init(3);
  const TempFolder original;
  fs::copy(folder({2}), original.path(), fs::copy_options::recursive);
  start_all();
  await_healthy();
  kill({3});
  ASSERT_THAT(ikada({"put", "k", "on nodes 1 and 2 only"}), succeeds());
  kill({1});
  kill({2});
  fs::remove_all(folder({2}));
  fs::copy(original.path(), folder({2}), fs::copy_options::recursive);

  start({3});
  EXPECT_THAT(start({2}).finish(), stops_with("member replace"));
  EXPECT_EQ(ikada({"get", "k", "--timeout", "1"}).status, 3);
  start({1});
  EXPECT_THAT(ikada({"get", "k"}), prints("on nodes 1 and 2 only\n"));
}

TEST_F(StorageFaults, AnEmptiedLogFolderStopsTheNode) {
  const fs::path log_folder = folder_ / "log";
  launch(1, {"--log-folder", log_folder});
  ASSERT_THAT(terminate({1}), succeeds());
  fs::remove(log_folder / "log");
  EXPECT_THAT(start({1}).finish(), stops_with(log_folder));
  EXPECT_TRUE(fs::is_empty(log_folder));
}

// A small filesystem that only this process and its children see, so it cannot stay mounted.
class FullDisk : public ClusterTest {
 protected:
  static constexpr size_t kDiskBytes = 512 * kMiB;
  static constexpr size_t kBallastBytes = 200 * kMiB;

  void SetUp() override {
    if (geteuid() != 0) GTEST_SKIP() << "mounting needs root";
    ASSERT_EQ(unshare(CLONE_NEWNS), 0);
    ASSERT_EQ(mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr), 0);
    const fs::path image = folder_ / "image";
    fs::create_directory(disk_);
    for (const Command& step :
         std::vector<Command>{{"truncate", "--size", std::to_string(kDiskBytes), image},
                              {"mkfs.ext4", "-q", "-b", "4096", "-m", "0", image},
                              {"mount", "-o", "loop", image, disk_},
                              {"fallocate", "--length", std::to_string(kBallastBytes), ballast_}}) {
      ASSERT_THAT(Program(step).finish(), succeeds());
    }
  }

  void TearDown() override {
    umount2(disk_.c_str(), MNT_DETACH);
    ClusterTest::TearDown();
  }

  void fill_the_disk() {
    Client writer = client();
    const std::string value(kMaxValueBytes, 'v');
    for (size_t key = 0; key < kDiskBytes / kMaxValueBytes; ++key) {
      if (!writer.put(std::to_string(key), value).ok()) return;
    }
    FAIL() << "the disk took more than it holds";
  }

  const fs::path disk_ = folder_ / "disk";
  const fs::path ballast_ = disk_ / "ballast";
};

TEST_F(FullDisk, RefusesWritesButNotReadsDeletesOrARestartAndResumesByItself) {
  launch(1, {"--log-folder", disk_, "--pages-folder", disk_});
  ASSERT_THAT(ikada({"put", "k", "v"}), succeeds());
  fill_the_disk();
  EXPECT_THAT(ikada({"put", "more", "v"}), exits(3, "disks are full"));
  EXPECT_EQ(status_of({1}).condition, protocol::Condition::kDiskFull);

  kill({1});
  start({1});
  EXPECT_THAT(ikada({"get", "k"}), prints("v\n"));
  EXPECT_THAT(ikada({"del", "k"}), succeeds());

  fs::remove(ballast_);
  await("writes to resume", [&] { return ikada({"put", "more", "v"}).status == 0; });
}

}  // namespace
}  // namespace ikada::tests
