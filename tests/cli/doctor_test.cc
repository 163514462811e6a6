// `ikada doctor` on made-up machines, and on this one.

#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <set>

#include "cli/doctor/examination.h"
#include "cli/folders.h"
#include "tests/cli/program.h"
#include "tests/support/seeds.h"

namespace ikada::tests {
namespace {

using namespace cli::doctor;
using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const fs::path kNic = "/sys/bus/pci/devices/0000:3b:00.0";
const fs::path kCpus = "/sys/devices/system/cpu";
const fs::path kPool = "/sys/devices/system/node/node1/hugepages/hugepages-2048kB";
const fs::path kQueue = "/sys/devices/nvme0n1/queue";

// A DPDK node on a machine that is set up as docs/deployment.md says, but for having one disk.
class Doctor : public testing::Test {
 protected:
  Doctor() {
    set("/proc/sys/kernel/osrelease", "6.1.0-18-amd64");
    set("/proc/meminfo", "MemTotal: 8388608 kB\nSwapTotal:  0 kB\nHugetlb: 1048576 kB");
    for (const auto& [file, cpus] : {std::pair("online", "0-15"),
                                     {"isolated", "5,13"},
                                     {"nohz_full", "5,13"},
                                     {"cpu5/topology/thread_siblings_list", "5,13"}}) {
      set(kCpus / file, cpus);
    }
    set(kNic / "numa_node", "1");
    set(kNic / "local_cpulist", "4-7,12-15");
    link(kNic / "driver", "/sys/bus/pci/drivers/vfio-pci");
    link(kNic / "iommu_group", "/sys/kernel/iommu_groups/42");
    link("/sys/kernel/iommu_groups/42/devices/0000:3b:00.0", kNic);
    set("/dev/vfio/42", "");
    set(kPool / "nr_hugepages", "256");
    set(kPool / "free_hugepages", "256");
    set("/sys/class/net/eth0/operstate", "up");
    set("/sys/class/net/eth0/mtu", "1500");

    mount("ext4", "rw");
    link("/sys/dev/block/" + device(), "/sys/devices/nvme0n1/nvme0n1p2");
    set("/sys/devices/nvme0n1/nvme0n1p2/partition", "2");
    set(kQueue / "write_cache", "write back");
    set(kQueue / "fua", "1");

    node_.dpdk.emplace().devices = {"0000:3b:00.0"};
    node_.data_folder = node_.log_folder = node_.pages_folder = folder_ / "data";
    create_directory(node_.data_folder);
  }

  void set(const fs::path& file, const std::string& text) {
    create_directories(machine_.locate(file).parent_path());
    write_file(machine_.locate(file), text + "\n");
  }

  void link(const fs::path& name, const fs::path& target) {
    create_directories(machine_.locate(name).parent_path());
    remove(machine_.locate(name));
    create_symlink(machine_.locate(target), machine_.locate(name));
  }

  std::string device() const {
    struct stat facts{};
    stat(folder_.path().c_str(), &facts);
    return fmt::format("{}:{}", major(facts.st_dev), minor(facts.st_dev));
  }

  void mount(const std::string& type, const std::string& options) {
    set("/proc/self/mountinfo", fmt::format("26 1 0:999 / /proc rw - proc proc rw\n"
                                            "27 1 {} / /a\\040b rw shared:1 - {} /dev/nvme0n1p2 {}",
                                            device(), type, options));
  }

  // What one group of checks finds fault with, a line each.
  std::vector<std::string> faults(void (*check)(Examination&)) {
    Examination exam{node_, machine_, user_, running_};
    check(exam);
    std::vector<std::string> lines;
    for (const auto& [verdict, subject, fact, remedy] : exam.findings) {
      EXPECT_EQ(remedy.empty(), verdict == Verdict::kOk) << fact;
      if (verdict == Verdict::kOk) continue;
      lines.push_back(fmt::format("{}: {} -> {}", name_of(verdict), fact, remedy));
    }
    return lines;
  }

  static auto is(const std::string& pattern) { return ContainsRegex(pattern); }
  static auto one(const std::string& pattern) { return ElementsAre(is(pattern)); }
  static auto with_one_disk(const std::string& pattern) {
    return ElementsAre(is(pattern), is("share nvme0n1"));
  }

  TempFolder folder_;
  std::vector<Duration> syncs_{20us, 9ms, 30us};
  Machine machine_{.root = folder_ / "machine", .time_syncs = [this](auto&) { return syncs_; }};
  dataplane::NodeSettings node_{
      .id = {1}, .address = *parse_address("192.0.2.1:7400"), .log_bytes = kMiB, .cores = {5}};
  User user_ = User::owner_of(folder_.path());
  const User stranger_{"stranger", user_.id + 1, {}};
  bool running_ = false;
};

TEST_F(Doctor, AWellMadeMachinePasses) {
  EXPECT_THAT(faults(check_host), IsEmpty());
  EXPECT_THAT(faults(check_network), IsEmpty());
  EXPECT_THAT(faults(check_disks), one("^advice: they share nvme0n1 with the log"));
}

TEST_F(Doctor, TheKernelMustBeRecentAndAllowIoUring) {
  set("/proc/sys/kernel/io_uring_disabled", "1");
  set("/proc/sys/kernel/io_uring_group", "77");
  user_ = stranger_;
  EXPECT_THAT(faults(check_host), one("^problem: io_uring is closed to the user stranger"));
  user_.groups = {77};
  EXPECT_THAT(faults(check_host), IsEmpty());
  machine_.io_uring = fail("refused");
  EXPECT_THAT(faults(check_host), one("^problem: io_uring does not work -> refused"));
  set("/proc/sys/kernel/osrelease", "5.15.0");
  EXPECT_THAT(faults(check_host), one("^problem: Linux 5.15.0 is too old"));
}

TEST_F(Doctor, MemoryInHugePagesOrSwapDoesNotCount) {
  node_.memory_bytes = 7500 * kMiB;
  EXPECT_THAT(faults(check_host), one("^problem: memory_mib is 7500, of 7168 MiB"));
  set("/proc/meminfo", "MemTotal: 8388608 kB\nSwapTotal: 8388608 kB");
  EXPECT_THAT(faults(check_host), one("^advice: swap is on"));
}

TEST_F(Doctor, ACoreIsIsolatedOnlyWithItsSibling) {
  set(kCpus / "nohz_full", "(null)");
  EXPECT_THAT(faults(check_host), one("^advice: core 5 is interrupted by the timer"));
  set(kCpus / "isolated", "5");
  set(kCpus / "cpu5/cpufreq/scaling_governor", "powersave");
  EXPECT_THAT(faults(check_host),
              ElementsAre(is("shared .*,5,13 nohz_full=5,13"), is("powersave")));
  node_.cores = {5, 16};
  EXPECT_THAT(faults(check_host), testing::Contains(is("^problem: core 16 is not online .* 0-15")));
  node_.cores = {13, 5};
  EXPECT_THAT(faults(check_host), testing::Contains(is("cores 5 and 13 are hyperthreads")));
  node_.cores.clear();
  EXPECT_THAT(faults(check_host), one("^advice: no worker has a core"));
}

TEST_F(Doctor, ANicNeedsVfioUnlessItsDriverSharesIt) {
  link(kNic / "driver", "/sys/bus/pci/drivers/ice");
  EXPECT_THAT(faults(check_network),
              one("^problem: .* bound to ice -> driverctl set-override 0000:3b:00.0 vfio-pci"));
  remove(machine_.locate(kNic / "iommu_group"));
  EXPECT_THAT(faults(check_network), ElementsAre(is("^problem: no IOMMU"), is("bound to ice")));
  link(kNic / "driver", "/sys/bus/pci/drivers/mlx5_core");
  EXPECT_THAT(faults(check_network), IsEmpty());
}

TEST_F(Doctor, AnIommuGroupMustBeWholeAndOpenToTheUser) {
  const fs::path other = kNic.parent_path() / "0000:3b:00.1";
  link("/sys/kernel/iommu_groups/42/devices/0000:3b:00.1", other);
  link(other / "driver", "/sys/bus/pci/drivers/ice");
  EXPECT_THAT(faults(check_network), one("^problem: 0000:3b:00.1 is in the same group"));
  link(other / "driver", "/sys/bus/pci/drivers/pcieport");
  permissions(machine_.locate("/dev/vfio/42"), fs::perms::owner_all);
  user_ = stranger_;
  EXPECT_THAT(faults(check_network), one("^problem: the user stranger cannot open /dev/vfio/42"));
  set("/dev/vfio/noiommu-42", "");
  EXPECT_THAT(faults(check_network), one("^problem: no IOMMU"));
}

TEST_F(Doctor, APciAddressIsReadAsDpdkReadsIt) {
  node_.dpdk->devices = {"3B:00.0,safe-mode-support=1"};
  EXPECT_THAT(faults(check_network), IsEmpty());
  node_.dpdk->devices = {"3c:00.0"};
  EXPECT_THAT(faults(check_network), testing::Contains(is("no PCI device 0000:3c:00.0")));
}

TEST_F(Doctor, HugePagesAndTheCoreBelongOnTheNicsSocket) {
  set("/sys/kernel/mm/hugepages/hugepages-2048kB/free_hugepages", "512");
  set(kPool / "free_hugepages", "4");
  EXPECT_THAT(faults(check_network), one("^problem: 8 MiB are free on NUMA node 1.* echo 316 >"));
  running_ = true;
  node_.cores = {2};
  EXPECT_THAT(faults(check_network), one("^advice: core 2 is on another socket .* 4-7,12-15"));
  node_.cores = {4};
  node_.dpdk->huge_pages = false;
  EXPECT_THAT(faults(check_network), one("^advice: they are turned off"));
}

TEST_F(Doctor, EachDeviceIsCheckedAndNeedsItsOwnHugePages) {
  const fs::path second = kNic.parent_path() / "0000:3b:00.1";
  set(second / "numa_node", "1");
  set(second / "local_cpulist", "4-7");
  link(second / "iommu_group", "/sys/kernel/iommu_groups/43");
  set("/sys/kernel/iommu_groups/43/type", "DMA");
  set(kPool / "free_hugepages", "64");
  node_.dpdk->devices.push_back(second.filename());
  EXPECT_THAT(faults(check_network),
              ElementsAre(is("00.1 is bound to no driver"), is("128 MiB are free .* up to 256")));
}

TEST_F(Doctor, EachWorkerNeedsHugePagesOnItsOwnNumaNode) {
  node_.workers = 3;
  node_.cores = {4, 5, 2};
  set(kCpus / "cpu2/node0/cpulist", "0-3");
  set(kPool / "free_hugepages", "64");
  EXPECT_THAT(faults(check_network),
              ElementsAre(is("core 2 is on another socket"), is("0 MiB .* node 0, .* up to 128"),
                          is("128 MiB .* node 1, .* up to 256")));
}

TEST_F(Doctor, APeerOnAnotherNetworkNeedsAGateway) {
  node_.founders = {{{1}, node_.address}, {{2}, *parse_address("198.51.100.2:7400")}};
  EXPECT_THAT(faults(check_network), one("^problem: .* node 2 .* -> set dpdk.gateway"));
  write_file(node_.data_folder / "started", "");
  EXPECT_THAT(faults(check_network), one("^advice: .* node 2"));
  node_.dpdk->gateway = *parse_ip("192.0.2.254");
  EXPECT_THAT(faults(check_network), IsEmpty());
}

TEST_F(Doctor, AVirtualDeviceNeedsItsInterfaceUpAndWithoutTheAddress) {
  node_.dpdk->devices = {"net_af_packet0,iface=eth0,framecnt=4096"};
  node_.dpdk->huge_pages = false;
  EXPECT_THAT(faults(check_network), IsEmpty());
  set("/sys/class/net/eth0/operstate", "down");
  machine_.addresses = {{"eth0", node_.address.ip}};
  EXPECT_THAT(faults(check_network),
              ElementsAre(is("^problem: eth0 is down"), is("^problem: the kernel has 192.0.2.1")));
  machine_.addresses.clear();
  node_.dpdk->devices = {"net_af_xdp0,iface=eth9"};
  EXPECT_THAT(faults(check_network), one("^problem: there is no interface eth9"));
}

TEST_F(Doctor, ASocketNeedsItsAddressItsMtuAndBuffers) {
  node_.dpdk.reset();
  EXPECT_THAT(faults(check_network), one("^problem: no interface has the address 192.0.2.1"));
  machine_.addresses = {{"eth0", node_.address.ip}};
  set("/proc/sys/net/core/rmem_max", "212992");
  node_.mtu = 9000;
  EXPECT_THAT(faults(check_network),
              ElementsAre(is("^problem: .* carries 1500 -> ip link set eth0 mtu 9000"),
                          is("^advice: .* sysctl net.core.rmem_max=8388608"),
                          is("^advice: .* ping -M do -s 8972 192.0.2.1")));
}

TEST_F(Doctor, AFilesystemMustKeepWhatIsSynced) {
  mount("tmpfs", "rw");
  EXPECT_THAT(faults(check_disks), with_one_disk("^problem: it is on tmpfs"));
  mount("ext4", "rw,nobarrier");
  EXPECT_THAT(faults(check_disks), with_one_disk("^problem: .* nobarrier"));
  mount("btrfs", "rw");
  EXPECT_THAT(faults(check_disks), with_one_disk("^advice: it is on btrfs"));
}

TEST_F(Doctor, ACacheWithoutFuaAndASlowSyncAreReported) {
  set(kQueue / "fua", "0");
  EXPECT_THAT(faults(check_disks), with_one_disk("^advice: nvme0n1 has .* cache and no FUA"));
  set(kQueue / "write_cache", "write through");
  syncs_ = {9ms, 20us, 4ms};
  EXPECT_THAT(faults(check_disks),
              with_one_disk("4000 us at the median of 3, and 9000 us at worst"));
}

TEST_F(Doctor, TheFilesMustBeThereWritableAndHaveRoom) {
  node_.log_folder = folder_ / "not/made/yet";
  node_.log_bytes = size_t{1} << 60;
  EXPECT_THAT(faults(check_disks), testing::Contains(is("^advice: .* may grow to")).Times(2));
  user_ = stranger_;
  EXPECT_THAT(faults(check_disks),
              testing::Contains(is("^problem: the user stranger cannot write")));
  write_file(node_.data_folder / "started", "");
  EXPECT_THAT(faults(check_disks), testing::Contains(is("^problem: .*yet/log is missing")));
}

TEST(CpuList, AgreesWithTheSetThatItWasWrittenFrom) {
  for_seeds(100, [](Random& random) {
    std::set<uint64_t> cpus;
    std::string list;
    for (uint64_t first = random.below(40); first < 100; first += 2 + random.below(30)) {
      list += fmt::format("{}{}", list.empty() ? "" : ",", first);
      cpus.insert(first);
      const uint64_t last = first + random.below(4);
      if (last > first) list += fmt::format("-{}", last);
      while (first < last) cpus.insert(++first);
    }
    for (unsigned cpu = 0; cpu < 110; ++cpu)
      ASSERT_EQ(lists_cpu(list, cpu), cpus.contains(cpu)) << list;
  });
}

TEST(DoctorCommand, MeasuresThisMachineAndChangesNothing) {
  const TempFolder folder;
  cli::create_cluster(folder.path(), {own_address(1)}, {{"log_folder", {"new/log"}}});
  const auto listing = [&] {
    return Program({"find", folder.path(), "-printf", "%p %s %m %T@\n"}).finish().output;
  };
  const std::string before = listing();
  EXPECT_THAT(run_ikada({"doctor", folder / "node1"}),
              prints(AllOf(HasSubstr("node 1 is stopped"), HasSubstr("write cache"),
                           ContainsRegex("write takes [0-9]+ us at the median"))));
  EXPECT_EQ(listing(), before);
}

TEST(DoctorCommand, AProblemIsStatus1AndABadFolder2) {
  const TempFolder folder;
  cli::create_cluster(folder.path(), {own_address(1)}, {{"memory_mib", {"16000000"}}});
  const Ended ended = run_ikada({"doctor", folder / "node1", "--json"});
  EXPECT_THAT(ended, exits(1, "found 1 problem"));
  EXPECT_THAT(ended.output, HasSubstr(R"({"verdict":"problem","subject":"memory","fact":)"));
  EXPECT_THAT(run_ikada({"doctor", folder.path()}), exits(2, "holds no node.toml"));
}

}  // namespace
}  // namespace ikada::tests
