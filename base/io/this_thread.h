#pragma once

#include <sched.h>
#include <unistd.h>

#include <cerrno>
#include <ctime>
#include <string>

#include "base/error.h"
#include "base/time.h"

namespace ikada {

// Confines the calling thread to one core.
[[nodiscard]] inline Expected<> pin_to(unsigned core) {
  cpu_set_t cores{};
  CPU_SET(core, &cores);
  if (sched_setaffinity(0, sizeof cores, &cores) == 0) return {};
  return fail("cannot pin a thread to core " + std::to_string(core) + ": " + errno_text(errno) +
              "; choose a core that this machine has and this process may use");
}

// Those of its main thread, which is never pinned.
inline cpu_set_t cores_of_process() {
  cpu_set_t cores{};
  sched_getaffinity(getpid(), sizeof cores, &cores);
  return cores;
}

inline Duration thread_cpu_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec);
}

}  // namespace ikada
