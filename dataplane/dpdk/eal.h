#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/error.h"
#include "dataplane/dpdk/control_gate.h"
#include "dataplane/dpdk/settings.h"

namespace ikada::dpdk {

// DPDK's environment abstraction layer, confined to the given devices and sharing no state with
// other processes. It can be started once in a process's life, and must outlive all that DPDK
// allocates.
class Eal {
 public:
  // The calling thread becomes DPDK's main one. `memory_bytes` is what the caller will allocate.
  [[nodiscard]] static Expected<std::unique_ptr<Eal>> start(const Settings& settings,
                                                            const std::vector<unsigned>& cores,
                                                            size_t memory_bytes);

  // Gives another thread its own caches in the buffer pools.
  static void adopt_this_thread();

  Eal(const Eal&) = delete;
  Eal& operator=(const Eal&) = delete;
  ~Eal();

  // Creates one of the settings' devices if it is virtual, and returns its port id.
  [[nodiscard]] Expected<uint16_t> attach(const std::string& device);

  // Null until a device that needs it is attached.
  ControlGate* control_gate() const { return control_gate_; }

 private:
  Eal() = default;

  ControlGate* control_gate_ = nullptr;
};

// A device can reach only locked memory. DPDK goes on without a word if VFIO cannot lock it, and
// the device then neither sends nor receives.
[[nodiscard]] Expected<> check_lockable(size_t bytes);

// The package of a driver or a virtual device: librte-net-af-packet23 for "net_af_packet0".
std::string debian_package(std::string name);

// What to do when DPDK runs out of memory that was to come from huge pages.
std::string huge_page_advice();

}  // namespace ikada::dpdk
