#include "dataplane/dpdk/control_gate.h"

#include <rte_interrupts.h>
#include <sys/eventfd.h>

#include <thread>

#include "base/time.h"

namespace ikada::dpdk {
namespace {

// A memif handshake takes about a dozen of these.
constexpr Duration kRest = 5ms;

}  // namespace

Expected<ControlGate*> ControlGate::install() {
  static ControlGate gate;
  static rte_intr_handle* const kSource = rte_intr_instance_alloc(RTE_INTR_INSTANCE_F_PRIVATE);
  const int always_ready = eventfd(1, EFD_CLOEXEC);
  if (rte_intr_fd_set(kSource, always_ready) != 0 ||
      rte_intr_type_set(kSource, RTE_INTR_HANDLE_EXT) != 0 ||
      rte_intr_callback_register(kSource, on_control_thread, &gate) != 0) {
    return fail("cannot register a callback with DPDK's control thread");
  }
  gate.entered_.wait(false);
  return &gate;
}

void ControlGate::on_control_thread(void* gate) {
  auto& self = *static_cast<ControlGate*>(gate);
  self.entered_.exchange(true) ? self.gate_.unlock() : self.entered_.notify_one();
  std::this_thread::sleep_for(kRest);
  self.gate_.lock();
}

}  // namespace ikada::dpdk
