#pragma once

#include <memory>
#include <optional>

#include "base/error.h"
#include "base/io/clock.h"
#include "base/io/port.h"
#include "dataplane/dpdk/settings.h"

namespace ikada::dpdk {

// Starts DPDK and the configured device, and returns a Port that speaks UDP as `local`. A process
// may call this once, on the thread that will use the port. That thread ends up pinned to `core`,
// or without one keeps the CPUs that it had. `clock` must outlive the port.
[[nodiscard]] Expected<std::unique_ptr<Port>> open_port(const Settings& settings, Address local,
                                                        size_t mtu, std::optional<unsigned> core,
                                                        const Clock& clock);

}  // namespace ikada::dpdk
