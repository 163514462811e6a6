// The node's port: a kernel socket, or DPDK's devices with their huge pages and routes.

#include <absl/strings/ascii.h>
#include <netinet/in.h>

#include <cstring>
#include <map>

#include "base/io/udp_port.h"
#include "cli/doctor/examination.h"
#include "cli/text.h"
#include "dataplane/dpdk/device_text.h"
#include "dataplane/dpdk/ip/subnet.h"

namespace ikada::cli::doctor {
namespace {

namespace fs = std::filesystem;

// Enough for one worker's buffers and rings on one device, at the largest MTU.
constexpr int64_t kHugePageMibPerQueue = 128;

const InterfaceAddress* find_address(const Examination& exam) {
  const uint32_t own = exam.node.address.ip;
  const uint32_t ip = own >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET ? INADDR_LOOPBACK : own;
  const auto found = std::ranges::find(exam.machine.addresses, ip, &InterfaceAddress::ip);
  return found == exam.machine.addresses.end() ? nullptr : &*found;
}

void check_interface(Examination& exam, const std::string& name) {
  const fs::path folder = "/sys/class/net/" + name;
  if (!exam.machine.has(folder)) {
    return exam.problem("device", "there is no interface " + name, "`ip link` lists them");
  }
  // Loopback and some virtual interfaces never know their state.
  if (const std::string state = exam.machine.text(folder / "operstate");
      state != "up" && state != "unknown") {
    exam.problem("device", fmt::format("{} is {}", name, state),
                 fmt::format("ip link set {} up, and check its cable", for_shell(name)));
  }
  const int64_t mtu = exam.machine.number(folder / "mtu").value_or(0);
  const std::string fact = fmt::format("mtu is {}, and {} carries {}", exam.node.mtu, name, mtu);
  if (std::cmp_greater_equal(mtu, exam.node.mtu)) return exam.ok("mtu", fact);
  exam.problem("mtu", fact,
               fmt::format("ip link set {} mtu {}, or lower mtu on every node and client",
                           for_shell(name), exam.node.mtu));
}

void check_socket(Examination& exam) {
  const std::string ip = ip_to_string(exam.node.address.ip);
  const InterfaceAddress* address = find_address(exam);
  if (address == nullptr) {
    return exam.problem("address", "no interface has the address " + ip,
                        "give it to one, or run this node on the host that has it");
  }
  exam.ok("address", fmt::format("a UDP socket at {}, on {}", ip, address->interface));
  check_interface(exam, address->interface);
  for (const std::string name : {"rmem_max", "wmem_max"}) {
    const std::optional<int64_t> most = exam.machine.number("/proc/sys/net/core/" + name);
    if (!most || std::cmp_greater_equal(*most, kSocketBufferBytes)) continue;
    exam.advise("socket",
                fmt::format("net.core.{} is {}, too little without CAP_NET_ADMIN", name, *most),
                fmt::format("sysctl net.core.{}={}", name, kSocketBufferBytes));
  }
}

void check_virtual_device(Examination& exam, const std::string& device) {
  exam.ok("device", dpdk::name_of(device) + " is a virtual device");
  // The others make their own interface, if any.
  const std::string interface = dpdk::argument(device, "iface");
  if (device.starts_with("net_af_") && !interface.empty()) check_interface(exam, interface);
}

fs::path pci_folder(const std::string& address) { return "/sys/bus/pci/devices/" + address; }

std::string bind_command(const std::string& address) {
  return fmt::format("driverctl set-override {} vfio-pci", address);
}

// VFIO hands out only whole groups, and bridges need not be given up.
void check_iommu_group(Examination& exam, const std::string& address, const std::string& group) {
  exam.ok("iommu", fmt::format("{} is in group {}", address, group));
  for (const std::string& other :
       exam.machine.names_in(pci_folder(address) / "iommu_group/devices")) {
    const std::string driver = exam.machine.link_name(pci_folder(other) / "driver");
    if (other == address || driver.empty() || driver == "vfio-pci" || driver == "pci-stub" ||
        driver == "pcieport") {
      continue;
    }
    exam.problem(
        "iommu", fmt::format("{} is in the same group, and {} holds it", other, driver),
        "move the NIC to another slot, or if nothing needs that device: " + bind_command(other));
  }
}

void check_vfio(Examination& exam, const std::string& address, const std::string& driver) {
  const std::string group = exam.machine.link_name(pci_folder(address) / "iommu_group");
  const bool unprotected = exam.machine.has("/dev/vfio/noiommu-" + group);
  if (group.empty() || unprotected) {
    exam.problem("iommu", "no IOMMU confines " + address,
                 "turn on VT-d or AMD-Vi in the firmware, and boot with intel_iommu=on iommu=pt");
  } else {
    check_iommu_group(exam, address, group);
  }
  if (driver != "vfio-pci") {
    return exam.problem(
        "device", fmt::format("{} is bound to {}", address, driver.empty() ? "no driver" : driver),
        bind_command(address) + ", which takes it from the kernel");
  }
  exam.ok("device", address + " is bound to vfio-pci");
  const std::string file = "/dev/vfio/" + group;
  if (group.empty() || unprotected || exam.user.may_write(exam.machine.locate(file))) return;
  exam.problem("device", fmt::format("the user {} cannot open {}", exam.user.name, file),
               fmt::format(R"(add the udev rule SUBSYSTEM=="vfio", OWNER="{}")", exam.user.name));
}

// Returns the device's NUMA node, if it has one.
std::optional<int64_t> check_pci_device(Examination& exam, const std::string& address) {
  if (!exam.machine.has(pci_folder(address))) {
    exam.problem("device", "there is no PCI device " + address, "`lspci -D` lists them");
    return std::nullopt;
  }
  const std::string driver = exam.machine.link_name(pci_folder(address) / "driver");
  if (driver == "mlx5_core" || driver == "mlx4_core") {
    exam.ok("device", fmt::format("{} is bound to {}, which DPDK works through", address, driver));
  } else {
    check_vfio(exam, address, driver);
  }
  if (!exam.node.dpdk->huge_pages) {
    exam.advise("huge pages",
                "they are turned off, so " + address + " is slower to reach its buffers",
                "take huge_pages = false out of node.toml");
  }

  const int64_t numa = exam.machine.number(pci_folder(address) / "numa_node").value_or(-1);
  if (numa < 0) return std::nullopt;
  const std::string near = exam.machine.text(pci_folder(address) / "local_cpulist");
  for (const unsigned core : exam.node.cores) {
    if (lists_cpu(near, core)) continue;
    exam.advise("core", fmt::format("core {} is on another socket than {}", core, address),
                "choose cores from " + near);
  }
  return numa;
}

// A worker's buffers come from its core's NUMA node, or else from the device's.
std::optional<int64_t> numa_node_of(const Examination& exam, size_t worker) {
  if (exam.node.cores.empty()) return std::nullopt;
  const std::string cpu = fmt::format("/sys/devices/system/cpu/cpu{}", exam.node.cores[worker]);
  for (const std::string& name : exam.machine.names_in(cpu)) {
    if (name.starts_with("node")) return parse_integer(name.substr(std::strlen("node")));
  }
  return std::nullopt;
}

void check_huge_pages(Examination& exam, std::optional<int64_t> numa, int64_t queues) {
  const fs::path pools = numa ? fmt::format("/sys/devices/system/node/node{}/hugepages", *numa)
                              : "/sys/kernel/mm/hugepages";
  int64_t present_mib = 0;
  for (const std::string& pool : exam.machine.names_in(pools)) {  // such as "hugepages-2048kB"
    const int64_t kib = std::strtol(pool.c_str() + pool.find('-') + 1, nullptr, 10);
    const auto pages =
        exam.machine.number(pools / pool / (exam.running ? "nr_hugepages" : "free_hugepages"));
    present_mib += pages.value_or(0) * kib / static_cast<int64_t>(kKiB);
  }
  const int64_t wanted_mib = queues * kHugePageMibPerQueue;
  const std::string fact =
      fmt::format("{} MiB are {}{}, and the node needs up to {}", present_mib,
                  exam.running ? "reserved" : "free",
                  numa ? fmt::format(" on NUMA node {}", *numa) : "", wanted_mib);
  if (present_mib >= wanted_mib) return exam.ok("huge pages", fact);
  const fs::path count = pools / "hugepages-2048kB/nr_hugepages";
  exam.problem(
      "huge pages", fact,
      fmt::format("echo {} > {}, and reserve them at boot too",
                  exam.machine.number(count).value_or(0) + (wanted_mib - present_mib + 1) / 2,
                  count.string()));
}

void check_routes(Examination& exam) {
  const dpdk::Settings& dpdk = *exam.node.dpdk;
  const auto subnet = dpdk::Subnet::make(exam.node.address.ip, dpdk.netmask, dpdk.gateway);
  if (!subnet) return exam.problem("address", "it cannot be used", subnet.error().message);
  if (const InterfaceAddress* taken = find_address(exam)) {
    exam.problem("address",
                 fmt::format("the kernel has {} too, on {}, and answers in the node's place",
                             ip_to_string(taken->ip), taken->interface),
                 "take the address off that interface");
  }
  if (dpdk.gateway) {
    return exam.ok("gateway", "other networks are reached through " + ip_to_string(*dpdk.gateway));
  }
  const auto stranded = std::ranges::find_if(exam.node.founders, [&](const Member& founder) {
    return founder.id != exam.node.id && !subnet->next_hop(founder.address.ip);
  });
  if (stranded == exam.node.founders.end()) {
    return exam.ok("gateway", "there is none, so clients must be on the node's own network");
  }
  // Since the founding, that node may have moved or left.
  exam.findings.push_back({exam.has_run() ? Verdict::kAdvice : Verdict::kProblem, "gateway",
                           fmt::format("there is none, and node {} was founded out of reach, at {}",
                                       stranded->id.value, ip_to_string(stranded->address.ip)),
                           "set dpdk.gateway, or correct dpdk.netmask"});
}

void check_dpdk(Examination& exam) {
  std::map<std::optional<int64_t>, int64_t> queues_by_numa;
  for (const std::string& device : exam.node.dpdk->devices) {
    const std::string name = dpdk::name_of(device);
    std::optional<int64_t> numa;
    if (const auto colons = std::ranges::count(name, ':'); colons == 0) {
      check_virtual_device(exam, device);
    } else {
      numa = check_pci_device(exam, (colons == 1 ? "0000:" : "") + absl::AsciiStrToLower(name));
    }
    for (size_t worker = 0; worker < exam.node.workers; ++worker) {
      const std::optional<int64_t> own = numa_node_of(exam, worker);
      ++queues_by_numa[own ? own : numa];
    }
  }
  if (exam.node.dpdk->huge_pages) {
    for (const auto& [numa, queues] : queues_by_numa) check_huge_pages(exam, numa, queues);
  }
  check_routes(exam);
}

}  // namespace

void check_network(Examination& exam) {
  exam.node.dpdk ? check_dpdk(exam) : check_socket(exam);
  if (exam.node.mtu <= kDefaultMtu) return;
  exam.advise(
      "mtu", "only a packet can show that the switches carry jumbo frames",
      fmt::format("with the node running, from each other host: ping -M do -s {} {}",
                  exam.node.mtu - kIpAndUdpHeaderBytes, ip_to_string(exam.node.address.ip)));
}

}  // namespace ikada::cli::doctor
