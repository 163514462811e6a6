#pragma once

#include "dataplane/dpdk/workers.h"

namespace ikada::dpdk {

// Asks a started device to put each worker's datagrams on that worker's queue. If it will not take
// all the rules it is left with none, and the error has its reason. Only speed depends on this.
[[nodiscard]] Expected<> steer(uint16_t port_id, const Workers& workers);

}  // namespace ikada::dpdk
