// Three real workers, on real sockets and a real disk, take their turns on this thread, so that
// every allocation can be put down to one turn. Their clock moves only when the test says so.

#include <gtest/gtest.h>

#include <cstdlib>
#include <deque>

#include "base/io/temp_folder.h"
#include "base/io/udp_port.h"
#include "base/io/uring_disk.h"
#include "client/core.h"
#include "dataplane/node_files.h"
#include "dataplane/worker.h"
#include "tests/sim/sim_link.h"

namespace {
thread_local size_t allocations = 0;
}

[[gnu::noinline]] void* operator new(size_t bytes) {
  ++allocations;
  void* memory = std::malloc(bytes);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, size_t /*bytes*/) noexcept {
  std::free(memory);
}

namespace ikada::dataplane {
namespace {

constexpr uint32_t kLoopback = 0x7f000001;
constexpr size_t kKeys = 4000;

// Completes everything at each poll, so that no run differs from another by the disk's timing.
struct PromptDisk final : Disk {
  bool poll() override { return wait_for_all(), true; }
  void wait(const Io& io) override { real->wait(io); }
  void wait_for_all() override { real->wait_for_all(); }

  std::unique_ptr<UringDisk> real = UringDisk::create().value();
};

struct PromptFolders final : NodeFolders {
  PromptFolders(PromptDisk& disk, const NodeSettings& settings)
      : NodeFolders(*disk.real, settings), prompt(disk) {}
  Disk& disk() override { return prompt; }

  PromptDisk& prompt;
};

struct Host {
  explicit Host(const std::string& folder)
      : settings{.data_folder = folder, .log_folder = folder, .pages_folder = folder} {}

  std::unique_ptr<UdpPort> port = UdpPort::open({kLoopback, 0}, kDefaultMtu).value();
  PromptDisk disk;
  NodeSettings settings;
  PromptFolders folders{disk, settings};
  std::optional<Worker> worker;
};

class Allocations : public testing::Test, private Clock {
 protected:
  Allocations() {
    std::vector<Member> founders;
    std::vector<Address> addresses;
    for (uint32_t id = 1; id <= 3; ++id) {
      addresses.push_back(
          hosts_.emplace_back(folder_.path() / std::to_string(id)).port->local_address());
      founders.push_back({.id = {id}, .address = addresses.back()});
    }
    for (size_t i = 0; i < hosts_.size(); ++i) start(hosts_[i], founders[i], founders);
    sealed_.emplace(*wire_, clock(), sim::link_options(Authority::kReadWrite, {}, 0));
    client_.emplace(*sealed_, clock(), addresses, client::LaneOptions{.timeout = 1min}, 1);
  }

  // Some of every kind of write and read, all answered before it returns.
  void run_round() {
    size_t pending = 0;
    const Callback done = [&](const ResultView& result) {
      EXPECT_TRUE(result.ok() || result.status == Status::kNotFound) << result.reason;
      --pending;
    };
    const auto count = [&](bool queued) { pending += queued ? 1 : 0; };
    const auto key = [&] { return "key" + std::to_string(kKeys + random_.below(kKeys)); };
    for (int i = 0; i < 100; ++i)
      count(client_->write(protocol::Put{key(), std::string(64, 'v')}, done));
    count(client_->write(protocol::Put{"large", std::string(4 * kKiB, 'v')}, done));
    count(client_->write(protocol::Delete{key()}, done));
    count(client_->write(protocol::Add{"counter", 1}, done));
    count(client_->commit(Txn().if_absent("never").put(key(), "t").add("counter", 1), {}, done));
    for (int i = 0; i < 100; ++i) count(client_->get(key(), {}, done));
    count(client_->get("large", {}, done));
    count(client_->get("counter", {.from = 2}, done));
    count(client_->scan({"key5", "", 20}, {}, done));
    ASSERT_EQ(pending, 207U);
    while (pending > 0) step();
  }

  size_t in_ordinary_turns = 0;
  size_t in_checkpoint_turns = 0;

 private:
  Instant now() const override { return now_; }
  const Clock& clock() const { return *this; }

  void start(Host& host, const Member& self, const std::vector<Member>& founders) {
    const ReplicaOptions options{.id = {sim::kClusterId, self.id},
                                 .founders = founders,
                                 .log = {.segment_bytes = 256 * kKiB, .max_batch_bytes = 64 * kKiB},
                                 .store = {.pool_bytes = 4 * kMiB, .spare_bytes = 4 * kMiB},
                                 .log_bytes = 1 * kMiB};
    link::LinkOptions link = sim::link_options(Authority::kPeer, self.address, random_.next());
    host.worker.emplace(WorkerOptions{.replica = options, .base = self.address}, host.folders,
                        *host.port, link, clock(), random_.next());
  }

  void step() {
    now_ += 50us;
    client_->poll();
    for (Host& host : hosts_) {
      const storage::Store& store = host.worker->replica({})->parts().store;
      const bool was_checkpointing = store.checkpointing();
      const size_t before = allocations;
      host.worker->poll();
      const bool began_or_ended = store.checkpointing() != was_checkpointing;
      (began_or_ended ? in_checkpoint_turns : in_ordinary_turns) += allocations - before;
    }
  }

  Instant now_{1h};
  Random random_{1};
  TempFolder folder_;
  std::deque<Host> hosts_;
  std::unique_ptr<UdpPort> wire_ = UdpPort::open({}, kDefaultMtu).value();
  std::optional<link::SealedPort> sealed_;
  std::optional<client::Core> client_;
};

TEST_F(Allocations, AWarmWorkerAllocatesOnlyToBeginOrEndACheckpoint) {
  for (int round = 0; round < 500; ++round) run_round();
  in_ordinary_turns = in_checkpoint_turns = 0;
  for (int round = 0; round < 100; ++round) run_round();
  EXPECT_EQ(in_ordinary_turns, 0U);
  EXPECT_GT(in_checkpoint_turns, 0U);  // so checkpoints ran, and allocations are seen
}

}  // namespace
}  // namespace ikada::dataplane
