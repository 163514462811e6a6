// What a node says about surroundings in which it cannot run.

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <array>

#include "tests/integration/fixture.h"

namespace ikada::tests {
namespace {

using BadInput = ClusterTest;

// Does to this thread and its children what a container's default profile does.
void forbid_io_uring() {
  std::array<sock_filter, 4> rules{{
      {BPF_LD | BPF_W | BPF_ABS, 0, 0, offsetof(seccomp_data, nr)},
      {BPF_JMP | BPF_JEQ | BPF_K, 0, 1, SYS_io_uring_setup},
      {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ERRNO | EPERM},
      {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW},
  }};
  const sock_fprog filter{rules.size(), rules.data()};
  ASSERT_EQ(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
  ASSERT_EQ(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter), 0);
}

TEST_F(BadInput, ASecondProcessOnOneFolderIsRefused) {
  launch(1);
  EXPECT_THAT(start({1}).finish(), exits(2, "in use by another process"));
  EXPECT_THAT(ikada({"put", "k", "v"}), succeeds());
}

TEST_F(BadInput, APortInUseIsNamed) {
  init(1);
  const auto squatter = UdpPort::open(address({1}), kDefaultMtu).value();
  EXPECT_THAT(start({1}).finish(), exits(2, "stop the program that uses it"));
}

TEST_F(BadInput, AKernelThatRefusesIoUringIsNamed) {
  init(1);
  std::jthread([&] {
    forbid_io_uring();
    EXPECT_THAT(start({1}).finish(), exits(2, "the kernel refuses io_uring"));
  }).join();
}

TEST_F(BadInput, FilesFromAnotherClusterAreRefused) {
  launch(1);
  ASSERT_THAT(terminate({1}), succeeds());
  const TempFolder other;
  ASSERT_THAT(run_ikada({"init", other.path(), "--node", to_string(address({1}))}), succeeds());
  fs::copy(other / "node1", folder({1}),
           fs::copy_options::recursive | fs::copy_options::overwrite_existing);
  EXPECT_THAT(start({1}).finish(), stops_with("another cluster"));
}

TEST_F(BadInput, MalformedAndForeignPacketsAreCountedAndDropped) {
  launch(1);
  const auto port = UdpPort::open({}, kDefaultMtu).value();
  for (const std::string& junk : {std::string("x"), std::string(1400, '\xff')}) {
    const uint64_t before = status_of({1}).counters.dropped_packets;
    port->send(address({1}), junk);
    port->flush();
    await("the count", [&] { return status_of({1}).counters.dropped_packets > before; });
  }

  const uint64_t before = status_of({1}).counters.dropped_packets;
  ClientSettings foreign = settings();
  foreign.cluster ^= 2;
  foreign.timeout = 100ms;
  EXPECT_EQ(Client(foreign).put("k", "v").status, Status::kUnavailable);
  await("the count", [&] { return status_of({1}).counters.dropped_packets > before; });
  EXPECT_THAT(ikada({"get", "k"}), exits(1, "no such key"));
}

}  // namespace
}  // namespace ikada::tests
