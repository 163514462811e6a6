#pragma once

#include <memory>
#include <optional>

#include "base/error.h"
#include "base/io/clock.h"
#include "base/io/port.h"
#include "dataplane/dpdk/ip/ip_stack.h"
#include "dataplane/dpdk/settings.h"

namespace ikada::dpdk {

// Starts DPDK and the configured devices, and returns a host that speaks UDP at `ip`. A process may
// call this once, on the thread that will use the stack. That thread ends up pinned to `core`, or
// without one keeps the CPUs that it had. `clock` must outlive the stack.
[[nodiscard]] Expected<IpStack> open_stack(const Settings& settings, uint32_t ip, PortRange ports,
                                           size_t mtu, std::optional<unsigned> core,
                                           const Clock& clock);

// The same for one UDP port.
[[nodiscard]] Expected<std::unique_ptr<Port>> open_port(const Settings& settings, Address local,
                                                        size_t mtu, std::optional<unsigned> core,
                                                        const Clock& clock);

}  // namespace ikada::dpdk
