#include <gmock/gmock.h>

#include <fstream>
#include <thread>

#include "base/io/temp_folder.h"
#include "base/io/this_thread.h"
#include "base/io/twin_record.h"
#include "base/io/udp_port.h"
#include "base/io/uring_disk.h"
#include "tests/cli/program.h"
#include "tests/sim/sim_disk.h"
#include "tests/support/seeds.h"

namespace ikada {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr TwinRecord::Format kFormat{0x74736574, 1, "test file"};
constexpr ReplicaId kOwner{{5}, {1}, {}};
constexpr uint32_t kLoopback = 0x7f000001;

struct TwinRecordTest : testing::Test {
  TwinRecord open(ReplicaId owner = kOwner, TwinRecord::Format format = kFormat) {
    return {{disk, file}, format, owner};
  }

  sim::Timeline timeline;
  sim::SimDisk disk{timeline, 1};
  sim::SimFile file{disk, "twins"};
};

TEST_F(TwinRecordTest, HoldsTheOldOrTheNewRecordAfterEveryPowerCut) {
  std::string old(2000, 'o');
  open().write_now(old);
  for_seeds(300, [&](Random& random) {
    TwinRecord record = open();
    ASSERT_EQ(record.read_now<std::string>(), old);
    const std::string next = random_bytes(random, 2000);
    record.start_write(next);
    if (random.chance(0.5)) {
      disk.wait_for_all();
      record.poll();
    }
    disk.cut_power();
    const auto found = open().read_now<std::string>();
    ASSERT_THAT(found, testing::AnyOf(old, next));
    old = found;
  });
}

TEST_F(TwinRecordTest, SurvivesDamageToEitherCopyButNotBoth) {
  for (const uint64_t copy : {0, 1}) {
    open().write_now(uint64_t{42});
    file.flip_bit(copy * kBlockBytes + 3000);
    EXPECT_EQ(open().read_now<uint64_t>(), 42);
  }
  file.make_unreadable(0);
  EXPECT_THAT([&] { open().read_now<uint64_t>(); },
              ThrowsMessage<Damage>(HasSubstr("twins is damaged")));
}

TEST_F(TwinRecordTest, NamesAnotherOwnerOrVersion) {
  open().write_now(uint64_t{42});
  EXPECT_THAT(([&] { open({{6}, {1}, {}}).read_now<uint64_t>(); }),
              ThrowsMessage<Fatal>(HasSubstr("another cluster")));
  EXPECT_THAT(([&] { open({{5}, {2}, {}}).read_now<uint64_t>(); }),
              ThrowsMessage<Fatal>(HasSubstr("node 1")));
  EXPECT_THAT(([&] { open(kOwner, {kFormat.magic, 2, ""}).read_now<uint64_t>(); }),
              ThrowsMessage<Fatal>(HasSubstr("format version 1")));
}

struct UringDiskTest : testing::Test {
  TempFolder folder;
  std::unique_ptr<UringDisk> disk = UringDisk::create().value();
  File& file = *disk->open(folder.path() / "file", UringDisk::Open::kCreate).value();
};

TEST_F(UringDiskTest, ReadsBackGatheredWritesWithZerosPastTheEnd) {
  const AlignedBuffer out(2 * kBlockBytes);
  std::ranges::fill(out.slice(0, kBlockBytes), 'a');
  std::ranges::fill(out.slice(kBlockBytes, kBlockBytes), 'b');
  Io io;
  file.write(io, kBlockBytes,
             {{view(out.slice(kBlockBytes, kBlockBytes)), view(out.slice(0, kBlockBytes))}},
             Durability::kSynced);
  disk->wait(io);

  const AlignedBuffer in(5 * kBlockBytes);
  std::ranges::fill(in.all(), '?');
  DiskFile{*disk, file}.read_now(0, in.all());
  EXPECT_EQ(view(in.all()), std::string(kBlockBytes, 0) + std::string(kBlockBytes, 'b') +
                                std::string(kBlockBytes, 'a') + std::string(2 * kBlockBytes, 0));
}

TEST_F(UringDiskTest, TakesMoreOperationsThanItsRingHolds) {
  const AlignedBuffer block(kBlockBytes);
  std::vector<Io> ios(1500);
  for (size_t n = 0; n < ios.size(); ++n) {
    file.write(ios[n], n * kBlockBytes, {{view(block.all())}}, Durability::kCached);
  }
  disk->wait_for_all();
  EXPECT_TRUE(std::ranges::none_of(ios, &Io::pending));
  EXPECT_EQ(file.size(), ios.size() * kBlockBytes);
}

TEST_F(UringDiskTest, ExtendsAFileByAllocating) {
  Io io;
  file.allocate(io, 0, kMiB);
  disk->wait(io);
  EXPECT_FALSE(io.failed);
  EXPECT_EQ(file.size(), kMiB);
}

TEST_F(UringDiskTest, RefusesABufferThatOnlySmallSectorsWouldAllow) {
  const AlignedBuffer memory(2 * kBlockBytes);
  Io io;
  EXPECT_DEATH(file.read(io, 0, memory.slice(512, kBlockBytes)), "is_aligned");
}

// Where the kernel's helpers for the calling thread's rings may run.
std::vector<cpu_set_t> cpus_of_helpers() {
  std::vector<cpu_set_t> sets;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    std::string name;
    std::ifstream(task.path() / "comm") >> name;
    if (name != "iou-wrk-" + std::to_string(gettid())) continue;
    sched_getaffinity(std::stoi(task.path().filename()), sizeof(cpu_set_t), &sets.emplace_back());
  }
  return sets;
}

// With isolcpus, a process starts on the other cores, and a worker is then pinned outside them.
TEST(UringDisk, KeepsTheKernelsHelpersOffAnIsolatedCore) {
  cpu_set_t allowed{};
  ASSERT_EQ(sched_getaffinity(0, sizeof allowed, &allowed), 0);
  if (CPU_COUNT(&allowed) < 2) GTEST_SKIP() << "it takes two cores";
  const auto isolated = static_cast<unsigned>(sched_getcpu());
  cpu_set_t others = allowed;
  CPU_CLR(isolated, &others);
  ASSERT_EQ(sched_setaffinity(0, sizeof others, &others), 0);
  std::jthread([&] {
    ASSERT_TRUE(pin_to(isolated));
    const TempFolder folder;
    const auto disk = UringDisk::create().value();
    DiskFile{*disk, *disk->open(folder / "file", UringDisk::Open::kCreate).value()}.sync_now();
    const std::vector<cpu_set_t> helpers = cpus_of_helpers();
    ASSERT_FALSE(helpers.empty());
    for (const cpu_set_t& cpus : helpers) EXPECT_FALSE(CPU_ISSET(isolated, &cpus));
  }).join();
  ASSERT_EQ(sched_setaffinity(0, sizeof allowed, &allowed), 0);
}

TEST(UdpPort, KeepsTheBoundariesAndOrderOfDatagramsOfAnySizes) {
  const auto sender = UdpPort::open({kLoopback, 0}, kDefaultMtu).value();
  const auto receiver = UdpPort::open({kLoopback, 0}, kDefaultMtu).value();
  for_seeds(50, [&](Random& random) {
    std::vector<std::string> sent(random.between(1, 70));
    for (std::string& payload : sent) {
      payload = random_bytes(random, random.chance(0.8) ? 1472 : random.between(1, 1472));
      sender->send(receiver->local_address(), payload);
    }
    sender->flush();
    std::vector<std::string> received;
    for (int waits = 0; received.size() < sent.size() && waits < 100; ++waits) {
      pollfd readable{receiver->descriptor(), POLLIN, 0};
      sleep_on({&readable, 1}, 100ms);
      for (const Datagram& datagram : receiver->receive()) {
        EXPECT_EQ(datagram.from, sender->local_address());
        received.emplace_back(datagram.payload);
      }
    }
    EXPECT_EQ(received, sent);
  });
}

}  // namespace
}  // namespace ikada
