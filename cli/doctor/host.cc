// The kernel, the memory and the workers' cores.

#include <sched.h>

#include <algorithm>
#include <sstream>

#include "cli/doctor/examination.h"

namespace ikada::cli::doctor {
namespace {

constexpr std::pair kOldestKernel{6, 1};

void check_kernel(Examination& exam) {
  const std::string release = exam.machine.text("/proc/sys/kernel/osrelease");
  std::pair version{0, 0};
  char dot = 0;
  std::istringstream(release) >> version.first >> dot >> version.second;
  if (version < kOldestKernel) {
    return exam.problem(
        "kernel", fmt::format("Linux {} is too old", release),
        fmt::format("install {}.{} or later", kOldestKernel.first, kOldestKernel.second));
  }
  if (!exam.machine.io_uring) {
    return exam.problem("kernel", "io_uring does not work", exam.machine.io_uring.error().message);
  }
  // This process may have got its ring only because it is root's.
  const int64_t group = exam.machine.number("/proc/sys/kernel/io_uring_group").value_or(-1);
  if (exam.machine.number("/proc/sys/kernel/io_uring_disabled") == 1 && exam.user.id != 0 &&
      !std::ranges::contains(exam.user.groups, group)) {
    return exam.problem("kernel", "io_uring is closed to the user " + exam.user.name,
                        "sysctl kernel.io_uring_disabled=0");
  }
  exam.ok("kernel", fmt::format("Linux {}, with io_uring", release));
}

size_t meminfo_mib(const Machine& machine, const std::string& name) {
  const std::string all = "\n" + machine.text("/proc/meminfo");
  const size_t at = all.find("\n" + name + ":");
  size_t kib = 0;
  if (at != std::string::npos) std::istringstream(all.substr(at + name.size() + 2)) >> kib;
  return kib / kKiB;
}

void check_memory(Examination& exam) {
  const size_t wanted = exam.node.memory_bytes / kMiB;
  const size_t present =
      meminfo_mib(exam.machine, "MemTotal") - meminfo_mib(exam.machine, "Hugetlb");
  const std::string fact =
      fmt::format("memory_mib is {}, of {} MiB outside huge pages", wanted, present);
  if (wanted >= present) return exam.problem("memory", fact, "lower memory_mib");
  exam.ok("memory", fact);
  if (meminfo_mib(exam.machine, "SwapTotal") > 0) {
    exam.advise("memory", "swap is on, and a swapped page stalls a worker",
                "swapoff -a, and take swap out of /etc/fstab");
  }
}

void check_core(Examination& exam, unsigned core) {
  const auto cpus = [&](const std::string& name) {
    return exam.machine.text("/sys/devices/system/cpu/" + name);
  };
  if (!lists_cpu(cpus("online"), core)) {
    return exam.problem("core", fmt::format("core {} is not online", core),
                        "choose cores from " + cpus("online"));
  }

  // A hyperthread's siblings share its caches and its execution units.
  std::string threads = cpus(fmt::format("cpu{}/topology/thread_siblings_list", core));
  if (threads.empty()) threads = std::to_string(core);
  bool isolated = true;
  for (unsigned cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (!lists_cpu(threads, cpu)) continue;
    isolated &= lists_cpu(cpus("isolated"), cpu);
    if (cpu > core && std::ranges::contains(exam.node.cores, cpu)) {
      exam.advise("core", fmt::format("cores {} and {} are hyperthreads of one core", core, cpu),
                  "give each worker a whole core");
    }
  }
  if (isolated && lists_cpu(cpus("nohz_full"), core)) {
    exam.ok("core", fmt::format("core {} is isolated and tickless", core));
  } else {
    exam.advise("core",
                fmt::format("core {} is {}", core,
                            isolated ? "interrupted by the timer" : "shared with other tasks"),
                fmt::format("boot with isolcpus=managed_irq,domain,{0} nohz_full={0}", threads));
  }

  const std::string file = fmt::format("cpu{}/cpufreq/scaling_governor", core);
  if (const std::string governor = cpus(file); !governor.empty() && governor != "performance") {
    exam.advise("core", fmt::format("core {} has the frequency governor {}", core, governor),
                "boot with cpufreq.default_governor=performance");
  }
}

}  // namespace

void check_host(Examination& exam) {
  check_kernel(exam);
  check_memory(exam);
  if (exam.node.cores.empty()) {
    exam.advise("core", "no worker has a core of its own, so they sleep when idle",
                "set cores in node.toml");
  }
  for (const unsigned core : exam.node.cores) check_core(exam, core);
}

}  // namespace ikada::cli::doctor
