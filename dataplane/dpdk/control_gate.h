#pragma once

#include <atomic>
#include <mutex>

#include "base/error.h"

namespace ikada::dpdk {

// Keeps DPDK's control thread and the workers apart. When the other end of a memif link goes away,
// the driver unmaps the link's rings on that thread, with no regard for a burst that is using them.
//
// So the control thread is kept asleep in a callback. Every few milliseconds it takes the gate,
// handles what has come up, and returns to the callback, which lets go. It holds the gate only
// while it runs, so a worker does not wait for it to be scheduled.
class ControlGate {
 public:
  // Once EAL runs. Like the control thread, the gate then lasts as long as the process.
  [[nodiscard]] static Expected<ControlGate*> install();

  // No driver's callback runs while this is held.
  [[nodiscard]] std::unique_lock<std::mutex> hold() { return std::unique_lock(gate_); }

  // Shuts the control thread out for good. Closed devices leave callbacks behind, which would
  // touch the memory that EAL gives back as it ends.
  void close() { gate_.lock(); }

 private:
  ControlGate() = default;

  static void on_control_thread(void* gate);

  std::mutex gate_;
  std::atomic<bool> entered_ = false;
};

}  // namespace ikada::dpdk
