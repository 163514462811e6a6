#include "dataplane/dpdk/buffers.h"

#include <fmt/format.h>
#include <rte_errno.h>
#include <rte_ether.h>
#include <rte_mbuf.h>
#include <rte_mbuf_pool_ops.h>

#include "base/limits.h"
#include "dataplane/dpdk/eal.h"

namespace ikada::dpdk {
namespace {

// A whole frame fits one buffer. Drivers allow for two VLAN tags, and some round a buffer down to
// whole KiB.
size_t buffer_bytes(size_t mtu) {
  const size_t frame_bytes = RTE_ETHER_HDR_LEN + 2 * RTE_VLAN_HLEN + mtu + RTE_ETHER_CRC_LEN;
  return RTE_PKTMBUF_HEADROOM + round_up(frame_bytes, kKiB);
}

// Buffers normally skip ahead so as not to straddle pages, but before DPDK 24.11 af_xdp shows the
// kernel only as much memory as they would fill without gaps. Frames in the rest would vanish.
unsigned pool_flags(const std::string& device) {
  return device.starts_with("net_af_xdp") ? RTE_MEMPOOL_F_NO_IOVA_CONTIG : 0;
}

std::unexpected<Error> pool_failure(int error, bool huge_pages) {
  std::string advice;
  if (error == ENOMEM && huge_pages) advice = "; " + huge_page_advice();
  // Even the plain pool is a plug-in, and this is how its absence shows.
  if (error == EINVAL) advice = "; install " + debian_package("mempool_ring");
  return fail(fmt::format("cannot allocate packet buffers: {}{}", rte_strerror(error), advice));
}

}  // namespace

void FreePool::operator()(rte_mempool* pool) const { rte_mempool_free(pool); }

Expected<Pool> create_pool(const PoolPlan& plan) {
  const auto room = static_cast<uint16_t>(buffer_bytes(plan.mtu));
  rte_pktmbuf_pool_private layout{.mbuf_data_room_size = room};
  Pool pool(rte_mempool_create_empty(plan.name.c_str(), kPoolBuffers, sizeof(rte_mbuf) + room,
                                     kCachedBuffers, sizeof layout, plan.numa_node,
                                     pool_flags(plan.device)));
  if (pool == nullptr) return pool_failure(rte_errno, plan.huge_pages);
  int result = rte_mempool_set_ops_byname(pool.get(), rte_mbuf_best_mempool_ops(), nullptr);
  if (result == 0) {
    rte_pktmbuf_pool_init(pool.get(), &layout);
    result = rte_mempool_populate_default(pool.get());
  }
  if (result < 0) return pool_failure(-result, plan.huge_pages);
  rte_mempool_obj_iter(pool.get(), rte_pktmbuf_init, nullptr);
  return pool;
}

// At worst every buffer starts a page of its own.
size_t pool_bytes(size_t mtu) {
  const size_t object_bytes = RTE_CACHE_LINE_SIZE + sizeof(rte_mbuf) + buffer_bytes(mtu);
  return kPoolBuffers * round_up(object_bytes, 4 * kKiB);
}

}  // namespace ikada::dpdk
