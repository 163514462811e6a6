#include "dataplane/dpdk/numa.h"

#include <numa.h>
#include <numaif.h>

namespace ikada::dpdk {

std::optional<int> numa_node_of(std::optional<unsigned> core) {
  const int node = core && numa_available() >= 0 ? numa_node_of_cpu(static_cast<int>(*core)) : -1;
  return node >= 0 ? std::optional(node) : std::nullopt;
}

// Only advice: a container may forbid it, and the memory works wherever it is.
void place_on(int numa_node, MutableBytes pages) {
  bitmask* nodes = numa_bitmask_setbit(numa_allocate_nodemask(), numa_node);
  mbind(pages.data(), pages.size(), MPOL_PREFERRED, nodes->maskp, nodes->size + 1, 0);
  numa_bitmask_free(nodes);
}

}  // namespace ikada::dpdk
