#include "dataplane/dpdk/open_port.h"

#include <gmock/gmock.h>
#include <sched.h>

#include <fstream>

#include "base/limits.h"
#include "tests/dataplane/dpdk/own_process.h"

namespace ikada::dpdk {
namespace {

using testing::AllOf;
using testing::HasSubstr;

// It loops back to itself in memory, and needs no privilege.
const Settings kRing{.devices = {"net_ring0"}, .huge_pages = false};
const SteadyClock kClock;

auto open(const Settings& settings, size_t mtu = kDefaultMtu, std::optional<unsigned> core = {}) {
  return open_port(settings, parse_address("198.18.0.1:7400").value(), mtu, core, kClock);
}

std::string refusal(const Expected<std::unique_ptr<Port>>& port) {
  return port ? "" : port.error().message;
}

void expect_refusal(const std::string& device, const testing::Matcher<std::string>& advice) {
  in_own_process(
      [&] { EXPECT_THAT(refusal(open({.devices = {device}, .huge_pages = false})), advice); });
}

std::vector<unsigned> allowed_cpus() {
  cpu_set_t set;
  EXPECT_EQ(sched_getaffinity(0, sizeof set, &set), 0);
  std::vector<unsigned> cpus;
  for (unsigned cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &set)) cpus.push_back(cpu);
  }
  return cpus;
}

bool has_huge_pages() {
  std::ifstream meminfo("/proc/meminfo");
  std::string word;
  while (meminfo >> word && word != "Hugetlb:") continue;
  return meminfo >> word && word != "0";
}

TEST(OpenPort, PrintsNothingWhenAllGoesWell) {
  in_own_process([] {
    testing::internal::CaptureStdout();
    testing::internal::CaptureStderr();
    const std::string error = refusal(open(kRing));
    const std::string printed = testing::internal::GetCapturedStdout();
    EXPECT_EQ(error + printed + testing::internal::GetCapturedStderr(), "");
  });
}

TEST(OpenPort, PinsTheThreadToItsCore) {
  in_own_process([] {
    const unsigned core = allowed_cpus().back();
    EXPECT_EQ(refusal(open(kRing, kDefaultMtu, core)), "");
    EXPECT_THAT(allowed_cpus(), testing::ElementsAre(core));
  });
}

TEST(OpenPort, WithoutACoreLeavesTheThreadItsCpus) {
  in_own_process([] {
    const auto before = allowed_cpus();
    EXPECT_EQ(refusal(open(kRing)), "");
    EXPECT_EQ(allowed_cpus(), before);
  });
}

TEST(OpenPort, RefusesASecondPortInOneProcess) {
  in_own_process([] {
    const auto first = open(kRing);
    EXPECT_EQ(refusal(first), "");
    EXPECT_THAT(refusal(open(kRing)), HasSubstr("only once"));
  });
}

TEST(OpenPort, RefusesImpossibleSettingsBeforeItStartsDpdk) {
  in_own_process([] {
    EXPECT_THAT(refusal(open({})), HasSubstr("no DPDK device is set"));
    EXPECT_THAT(refusal(open({.devices = {"ffff:ff:1f.7"}})), HasSubstr("lspci"));
    EXPECT_THAT(refusal(open({.devices = {"net_ring0"}, .netmask = 1})), HasSubstr("netmask"));
    EXPECT_THAT(refusal(open({.devices = {"net_ring0", "net_ring0,x=1"}})),
                HasSubstr("two DPDK devices are named net_ring0"));
    EXPECT_THAT(refusal(open(kRing, kMaxMtu + 1)), HasSubstr("from 1280 to 9000"));
    EXPECT_THAT(refusal(open(kRing, kDefaultMtu, 100'000)), HasSubstr("no core 100000"));
    EXPECT_EQ(refusal(open(kRing)), "");
  });
}

TEST(OpenPort, NamesThePackageOfAMissingDriver) {
  expect_refusal("net_no_such0,speed=1", HasSubstr("librte-net-no-such2"));
}

TEST(OpenPort, SaysHowToNameAKernelInterface) {
  expect_refusal("nosuch0", HasSubstr("net_af_xdp0,iface=nosuch0"));
}

TEST(OpenPort, QuotesDpdksLogWhenADriverRefusesItsArguments) {
  expect_refusal("net_af_packet0", AllOf(HasSubstr("check its arguments"), HasSubstr("\n  EAL: ")));
}

TEST(OpenPort, SaysHowToGetHugePages) {
  if (has_huge_pages()) GTEST_SKIP() << "this machine has huge pages";
  in_own_process(
      [] { EXPECT_THAT(refusal(open({.devices = {"net_ring0"}})), HasSubstr("vm.nr_hugepages")); });
}

}  // namespace
}  // namespace ikada::dpdk
