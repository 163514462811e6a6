#include <gmock/gmock.h>
#include <rte_flow.h>
#include <sched.h>
#include <sys/resource.h>

#include <fstream>

#include "base/limits.h"
#include "dataplane/dpdk/eal.h"
#include "tests/dataplane/dpdk/model_frames.h"
#include "tests/dataplane/dpdk/open_port.h"
#include "tests/dataplane/dpdk/own_process.h"

namespace ikada::dpdk {
namespace {

using testing::AllOf;
using testing::ElementsAre;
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
    EXPECT_THAT(allowed_cpus(), ElementsAre(core));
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

TEST(LockedMemory, MoreThanAnOrdinaryUsersLimitIsRefused) {
  in_own_process([] {
    constexpr uid_t kNobody = 65534;
    const rlimit limit{64 * kKiB, 64 * kKiB};
    ASSERT_EQ(setrlimit(RLIMIT_MEMLOCK, &limit), 0);
    ASSERT_TRUE(geteuid() != 0 || setuid(kNobody) == 0);
    EXPECT_TRUE(check_lockable(64 * kKiB));
    const Expected<> lockable = check_lockable(64 * kMiB);
    ASSERT_FALSE(lockable);
    EXPECT_THAT(lockable.error().message, AllOf(HasSubstr("64 MiB"), HasSubstr("ulimit -l")));
  });
}

// Stands in for a driver that takes `room` rules, and applies them to frames as a device would.
struct FlowTable {
  struct Rule {
    std::string spec = std::string(model::kPayloadOffset, '\0');
    std::string mask = spec;
    uint16_t queue = 0;
  };

  bool add(const rte_flow_item* item, const rte_flow_action* action) {
    if (rules.size() == room) return false;
    Rule& rule = rules.emplace_back();
    for (; item->type != RTE_FLOW_ITEM_TYPE_END; ++item) {
      if (item->type == RTE_FLOW_ITEM_TYPE_ETH) continue;
      const bool ip = item->type == RTE_FLOW_ITEM_TYPE_IPV4;
      const size_t at = ip ? model::kIpOffset : model::kUdpOffset;
      const size_t size = (ip ? model::kUdpOffset : model::kPayloadOffset) - at;
      std::memcpy(&rule.spec[at], item->spec, size);
      std::memcpy(&rule.mask[at], item->mask, size);
    }
    EXPECT_EQ(action->type, RTE_FLOW_ACTION_TYPE_QUEUE);
    rule.queue = static_cast<const rte_flow_action_queue*>(action->conf)->index;
    return true;
  }

  std::optional<uint16_t> queue_for(const Host& to, uint16_t port) const {
    const std::string frame = model::udp(model::host(2), 7401, to, port, "x");
    for (const Rule& rule : rules) {
      bool matches = true;
      for (size_t i = 0; i < rule.spec.size(); ++i) {
        matches &= ((frame[i] ^ rule.spec[i]) & rule.mask[i]) == 0;
      }
      if (matches) return rule.queue;
    }
    return std::nullopt;
  }

  size_t room;
  std::vector<Rule> rules;
};

std::optional<FlowTable> flow_table;

Expected<Interface> open_for(size_t workers) {
  return Interface::open(kRing, {{model::host(1).ip, 7400}, workers}, kDefaultMtu);
}

TEST(Steering, RulesPutEachWorkersPortOnItsQueue) {
  in_own_process([] {
    flow_table = {.room = 3};
    EXPECT_THAT(open_for(3).value().steering(), ElementsAre(HasSubstr("3 queues by rte_flow")));
    for (const uint16_t worker : {uint16_t{0}, uint16_t{1}, uint16_t{2}}) {
      EXPECT_EQ(flow_table->queue_for(model::host(1), 7400 + worker), worker);
    }
    EXPECT_EQ(flow_table->queue_for(model::host(1), 7403), std::nullopt);
    EXPECT_EQ(flow_table->queue_for(model::host(3), 7401), std::nullopt);
  });
}

TEST(Steering, ADeviceWithRoomForOnlySomeRulesIsLeftWithNone) {
  in_own_process([] {
    flow_table = {.room = 1};
    EXPECT_THAT(open_for(2).value().steering(), ElementsAre(HasSubstr("(table full), so rings")));
    EXPECT_TRUE(flow_table->rules.empty());
  });
}

TEST(Steering, ADeviceWithoutRulesStartsAllTheSame) {
  in_own_process(
      [] { EXPECT_THAT(open_for(2).value().steering(), ElementsAre(HasSubstr("so rings"))); });
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names
extern "C" {
decltype(rte_flow_create) __real_rte_flow_create;
decltype(rte_flow_flush) __real_rte_flow_flush;

rte_flow* __wrap_rte_flow_create(uint16_t port, const rte_flow_attr* attributes,
                                 const rte_flow_item* pattern, const rte_flow_action* actions,
                                 rte_flow_error* error) {
  if (!flow_table) return __real_rte_flow_create(port, attributes, pattern, actions, error);
  EXPECT_TRUE(attributes->ingress && !attributes->egress);
  if (flow_table->add(pattern, actions)) return reinterpret_cast<rte_flow*>(&*flow_table);
  error->message = "table full";
  return nullptr;
}

int __wrap_rte_flow_flush(uint16_t port, rte_flow_error* error) {
  if (!flow_table) return __real_rte_flow_flush(port, error);
  flow_table->rules.clear();
  return 0;
}
}
// NOLINTEND(bugprone-reserved-identifier)

}  // namespace ikada::dpdk
