#include "dataplane/dpdk/eal.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <rte_dev.h>
#include <rte_eal.h>
#include <rte_errno.h>
#include <rte_ethdev.h>
#include <rte_lcore.h>
#include <rte_pci.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <vector>

#include "base/bytes.h"
#include "base/limits.h"
#include "dataplane/dpdk/device_text.h"
#include "dataplane/dpdk/memif.h"

namespace ikada::dpdk {
namespace {

// For the drivers' own rings and tables.
constexpr size_t kDriverMemoryBytes = 32 * kMiB;

std::optional<rte_pci_addr> pci_address(const std::string& device) {
  rte_pci_addr address{};
  if (rte_pci_addr_parse(name_of(device).c_str(), &address) != 0) return std::nullopt;
  return address;
}

bool is_pci(const std::string& device) { return pci_address(device).has_value(); }

Expected<> check_present(const std::string& device) {
  const auto address = pci_address(device);
  if (!address) return {};
  std::array<char, PCI_PRI_STR_SIZE> name{};
  rte_pci_device_name(&*address, name.data(), name.size());
  std::error_code ignored;
  if (std::filesystem::exists(fmt::format("/sys/bus/pci/devices/{}", name.data()), ignored)) {
    return {};
  }
  return fail(fmt::format("there is no PCI device {}; `lspci -D` lists them", name.data()));
}

Expected<> check_devices(const std::vector<std::string>& devices) {
  if (devices.empty() || std::ranges::contains(devices, "", name_of)) {
    return fail("no DPDK device is set; name a PCI address or a virtual device");
  }
  if (devices.size() > Settings::kMaxDevices) {
    return fail(fmt::format("there may be at most {} DPDK devices", Settings::kMaxDevices));
  }
  for (const std::string& device : devices) {
    if (std::ranges::count(devices, name_of(device), name_of) > 1) {
      return fail(fmt::format("two DPDK devices are named {}", name_of(device)));
    }
    if (auto present = check_present(device); !present) return present;
  }
  return {};
}

// EAL always sets the thread's affinity, so leaving it alone means naming the CPUs that it has.
Expected<std::vector<unsigned>> choose_cpus(const std::vector<unsigned>& cores) {
  if (!cores.empty()) {
    const long count = sysconf(_SC_NPROCESSORS_CONF);
    const unsigned highest = std::ranges::max(cores);
    if (highest < count) return cores;
    return fail(fmt::format("there is no core {}; choose one from 0 to {}", highest, count - 1));
  }
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) {
    return fail("cannot read this thread's CPUs: " + errno_text(errno));
  }
  std::vector<unsigned> cpus;
  for (unsigned cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &allowed)) cpus.push_back(cpu);
  }
  return cpus;
}

// Without shared configuration there is no lock file or socket for two nodes to fight over.
std::vector<std::string> eal_arguments(const Settings& settings, const std::vector<unsigned>& cpus,
                                       size_t memory_bytes) {
  std::vector<std::string> arguments{"ikada",
                                     "--no-shconf",
                                     "--no-telemetry",
                                     "--file-prefix=ikada",
                                     "--log-level=warning",
                                     fmt::format("--lcores=0@({})", fmt::join(cpus, ","))};
  // By default EAL would take every PCI device that it has a driver for.
  for (const std::string& device : settings.devices) {
    if (is_pci(device)) arguments.push_back("--allow=" + device);
  }
  if (std::ranges::none_of(settings.devices, is_pci)) arguments.emplace_back("--no-pci");
  if (settings.huge_pages) {
    arguments.emplace_back("--in-memory");
  } else {
    arguments.emplace_back("--no-huge");
    arguments.push_back(fmt::format("-m{}", divide_up(memory_bytes, kMiB)));
  }
  return arguments;
}

Expected<> initialise(std::vector<std::string> arguments, bool huge_pages) {
  std::vector<char*> argv;
  argv.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);
  if (rte_eal_init(static_cast<int>(arguments.size()), argv.data()) >= 0) return {};

  const int error = rte_errno;
  if (error == EALREADY) return fail("DPDK can be started only once in a process");
  // EAL reports a machine without huge pages as EACCES.
  if (huge_pages && (error == EACCES || error == ENOMEM)) {
    return fail("DPDK cannot get huge pages; " + huge_page_advice());
  }
  return fail(fmt::format("DPDK did not start: {}", rte_strerror(error)));
}

std::string unknown_device_advice(const std::string& name) {
  if (name.starts_with("net_")) {
    return fmt::format("no driver for '{}'; correct the name, or install {}", name,
                       debian_package(name));
  }
  return fmt::format(
      "'{0}' is neither a PCI address nor a virtual device; for the kernel's interface of that "
      "name, write 'net_af_xdp0,iface={0}'",
      name);
}

Expected<> create_virtual_device(const std::string& device) {
  const int result = rte_dev_probe(device.c_str());
  if (result == 0) return {};
  // This is how DPDK says that no bus knows the name.
  if (result == -EFAULT) return fail(unknown_device_advice(name_of(device)));
  return fail(
      fmt::format("cannot create '{}'; check its arguments, and that its interface exists{}",
                  device, geteuid() == 0 ? "" : "; most virtual devices also need root"));
}

// By name, since some drivers add ports that nobody asked for.
Expected<uint16_t> find_port(const std::string& device) {
  rte_dev_iterator iterator{};
  if (rte_eth_iterator_init(&iterator, name_of(device).c_str()) == 0) {
    const uint16_t port_id = rte_eth_iterator_next(&iterator);
    if (port_id != RTE_MAX_ETHPORTS) {
      rte_eth_iterator_cleanup(&iterator);
      return port_id;
    }
  }
  if (!is_pci(device)) return fail(fmt::format("'{}' is not an Ethernet device", device));
  return fail(fmt::format(
      "DPDK cannot drive {0}; bind it with `driverctl set-override {0} vfio-pci` and install its "
      "driver (on Debian, a librte-net-* package){1}",
      name_of(device), geteuid() == 0 ? "" : "; run as root, or with access to /dev/vfio"));
}

}  // namespace

Expected<std::unique_ptr<Eal>> Eal::start(const Settings& settings,
                                          const std::vector<unsigned>& cores, size_t memory_bytes) {
  if (const auto usable = check_devices(settings.devices); !usable) return fail(usable);
  const auto cpus = choose_cpus(cores);
  if (!cpus) return fail(cpus);
  memory_bytes += kDriverMemoryBytes;
  if (std::ranges::any_of(settings.devices, is_pci)) {
    if (const auto lockable = check_lockable(memory_bytes); !lockable) return fail(lockable);
  }
  const auto started =
      initialise(eal_arguments(settings, *cpus, memory_bytes), settings.huge_pages);
  if (!started) return fail(started);
  return std::unique_ptr<Eal>(new Eal);
}

// If DPDK has no number left for it, the thread only goes without those caches.
void Eal::adopt_this_thread() {
  if (rte_lcore_id() == LCORE_ID_ANY) rte_thread_register();
}

Eal::~Eal() {
  if (control_gate_ != nullptr) control_gate_->close();
  rte_eal_cleanup();
}

Expected<uint16_t> Eal::attach(const std::string& device) {
  if (is_memif(device)) {
    remove_dead_memif_socket(device);
    if (control_gate_ == nullptr) {
      const auto gate = ControlGate::install();
      if (!gate) return fail(gate);
      control_gate_ = *gate;
    }
  }
  // Left to rte_eal_init, a bad virtual device would be reported with pages of EAL's usage.
  if (!is_pci(device)) {
    if (const auto created = create_virtual_device(device); !created) return fail(created);
  }
  return find_port(device);
}

// The kernel weighs the limit and the privilege as it would for a device, and backs nothing.
Expected<> check_lockable(size_t bytes) {
  void* trial = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_LOCKED, -1, 0);
  if (trial != MAP_FAILED) return munmap(trial, bytes), Expected<>();
  return fail(fmt::format(
      "a PCI device needs {} MiB of locked memory, and this process may not lock as much; raise "
      "`ulimit -l`, or use the unit ikada@.service",
      divide_up(bytes, kMiB)));
}

std::string debian_package(std::string name) {
  name.erase(name.find_last_not_of("0123456789") + 1);
  std::ranges::replace(name, '_', '-');
  return fmt::format("librte-{}{}", name, RTE_VER_YEAR + (RTE_VER_MONTH == 11 ? 1 : 0));
}

std::string huge_page_advice() {
  return "reserve some with `sysctl vm.nr_hugepages=256`, or as many as `ikada doctor` says, or "
         "set huge_pages = false";
}

}  // namespace ikada::dpdk
