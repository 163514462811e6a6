#pragma once

#include <memory>
#include <string>

#include "base/error.h"
#include "dataplane/dpdk/ip/nic.h"

struct rte_mempool;

// The packet buffers that one worker has for one device, and where they may all be at once.
namespace ikada::dpdk {

// Several senders' bursts of a thousand datagrams can arrive while the worker is busy.
constexpr uint16_t kReceiveDescriptors = 4096;
constexpr uint16_t kSendDescriptors = 1024;

// Frames that wait for room in the send ring, which on virtio has only 256 descriptors.
constexpr uint16_t kSendBacklog = 2048;

// A pool's ring is a power of two with one slot unused.
constexpr unsigned kPoolBuffers = 8191;
constexpr size_t kCachedBuffers = 256;

// What a full receive ring must leave, or sending could starve it. The worker has a cache, and so
// has the thread that started the device.
constexpr size_t kSpareBuffers =
    kSendDescriptors + kSendBacklog + Nic::kBurst + 2 * (kCachedBuffers * 3 / 2);
static_assert(kReceiveDescriptors + kSpareBuffers <= kPoolBuffers);

struct FreePool {
  void operator()(rte_mempool* pool) const;
};
using Pool = std::unique_ptr<rte_mempool, FreePool>;

struct PoolPlan {
  std::string name;
  std::string device;
  size_t mtu;
  int numa_node;
  bool huge_pages;
};

[[nodiscard]] Expected<Pool> create_pool(const PoolPlan& plan);

// The most memory that a pool takes.
size_t pool_bytes(size_t mtu);

}  // namespace ikada::dpdk
