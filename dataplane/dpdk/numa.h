#pragma once

#include <optional>

#include "base/bytes.h"

// For memory that one thread allocates and another uses. What a pinned thread touches first is on
// its own NUMA node anyway.
namespace ikada::dpdk {

// Nothing without a core, or if the kernel does not say.
std::optional<int> numa_node_of(std::optional<unsigned> core);

// Asks that untouched pages come from that node, as long as it has any.
void place_on(int numa_node, MutableBytes pages);

}  // namespace ikada::dpdk
