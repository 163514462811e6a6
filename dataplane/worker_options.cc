#include "dataplane/worker_options.h"

namespace ikada::dataplane {
namespace {

// One log's ring, its queues and sessions, messages in transit, and the program itself.
constexpr size_t kFixedMemoryBytes = 72 * kMiB;

// What each further shard adds to that.
constexpr size_t kShardMemoryBytes = 4 * kMiB;

// What each further worker adds: its port, its links and its messages in transit.
constexpr size_t kWorkerMemoryBytes = 16 * kMiB;

// Of the rest, this share is left for read snapshots, and as much for large transactions.
constexpr size_t kReservedShare = 10;

// Each shard must be able to write the largest value.
constexpr size_t kMinPoolBytesPerShard = 4 * kMiB;

// However many shards there are, each has at least this much of what they divide.
constexpr size_t kMinSegmentBytes = 512 * kKiB;
constexpr size_t kMinSpareBytes = 8 * kMiB;
constexpr size_t kMinLapBytes = 1 * kMiB;
constexpr size_t kMinWaiting = 2 * kMaxRequestsInFlight;

void divide(size_t& whole, size_t shards, size_t least) {
  whole = std::max(std::min(whole, least), whole / shards);
}

size_t flexible_bytes(size_t memory_bytes, size_t shards, size_t workers) {
  const size_t fixed =
      kFixedMemoryBytes + (shards - 1) * kShardMemoryBytes + (workers - 1) * kWorkerMemoryBytes;
  return memory_bytes - std::min(memory_bytes, fixed);
}

size_t pool_bytes(size_t memory_bytes, size_t shards, size_t workers) {
  const size_t flexible = flexible_bytes(memory_bytes, shards, workers);
  const size_t taken = 2 * (flexible / kReservedShare) + link_table_bytes(memory_bytes);
  return flexible - std::min(flexible, taken);
}

bool fits(size_t memory_bytes, size_t shards, size_t workers) {
  return pool_bytes(memory_bytes, shards, workers) >= shards * kMinPoolBytesPerShard;
}

Expected<> check_workers(const NodeSettings& node) {
  using std::to_string;
  const std::string these =
      "the " + to_string(node.workers) + " workers of node " + to_string(node.id.value);
  if (node.workers > node.shards) {
    return fail(these + " need a shard each, and the cluster has " + to_string(node.shards) +
                "; name fewer cores or workers");
  }
  const size_t last_port = node.address.port + node.workers - 1;
  const auto clash = [&](const std::string& what) {
    return fail(these + " need the UDP ports " + to_string(node.address.port) + " to " +
                to_string(last_port) + ", and " + what + "; give it another port or fewer workers");
  };
  if (last_port > UINT16_MAX) return clash("there is none above 65535");
  for (const Member& other : node.founders) {
    const Address at = other.address;
    if (other.id != node.id && at.ip == node.address.ip && at.port > node.address.port &&
        at.port <= last_port) {
      return clash("node " + to_string(other.id.value) + " is at " + ikada::to_string(at));
    }
  }
  return {};
}

}  // namespace

size_t link_table_bytes(size_t memory_bytes) { return memory_bytes / 16; }

// bench/comparison/speed.py sizes a data set by one result of this.
size_t buffer_pool_bytes(size_t memory_bytes) { return pool_bytes(memory_bytes, 1, 1); }

Expected<> check_shards(const NodeSettings& settings) {
  using std::to_string;
  if (settings.shards == 0 || settings.shards > kMaxShards) {
    return fail("a cluster has from 1 to " + to_string(kMaxShards) + " shards");
  }
  const size_t nodes = settings.founders.size();
  if (nodes > 0 && settings.replicas > nodes) {
    return fail(to_string(settings.replicas) + " replicas need as many nodes, and there are " +
                to_string(nodes));
  }
  if ((settings.replicas > 0 ? settings.replicas : nodes) > kMaxVoters) {
    return fail("a shard has at most " + to_string(kMaxVoters) + " voters; ask for fewer replicas");
  }
  if (auto placed = check_workers(settings); !placed) return placed;
  size_t needed = settings.memory_bytes;
  while (!fits(needed, settings.shards, settings.workers)) needed += kMiB;
  if (needed == settings.memory_bytes) return {};
  const std::string on =
      settings.workers > 1 ? " on " + to_string(settings.workers) + " workers" : "";
  return fail(to_string(settings.shards) + " shards" + on + " need a memory_mib of at least " +
              to_string(needed / kMiB) + ", and it is " + to_string(settings.memory_bytes / kMiB));
}

WorkerOptions worker_options(const NodeSettings& settings, size_t index, size_t count) {
  const size_t shards = settings.shards;
  ReplicaOptions replica{.id = {settings.cluster, settings.id, {}},
                         .founders = settings.founders,
                         .timing = settings.timing,
                         .log_bytes = settings.log_bytes};
  replica.shards = static_cast<uint16_t>(shards);
  // Disk space is divided evenly. A quiet shard takes little of its share.
  divide(replica.log.segment_bytes, std::bit_ceil(shards), kMinSegmentBytes);
  divide(replica.log_bytes, shards, kMinLogBytes);
  divide(replica.store.spare_bytes, shards, kMinSpareBytes);

  // A worker's shards draw on one pool as they need it, and their logs' rings grow with their load.
  const size_t owned = divide_up(shards - std::min(shards, index), count);
  replica.store.pool_bytes =
      std::max(kMiB, pool_bytes(settings.memory_bytes, shards, count) / shards * owned);
  if (shards > 1) {
    replica.log.min_lap_bytes = kMinLapBytes;
    replica.log.max_unwritten_bytes =
        std::max(replica.window_bytes, replica.log.ring_bytes / shards);
  }
  divide(replica.max_waiting_writes, shards, kMinWaiting);
  divide(replica.max_waiting_reads, shards, kMinWaiting);
  replica.machine.snapshots.bytes =
      flexible_bytes(settings.memory_bytes, shards, count) / kReservedShare / shards;

  // The node reads its pages at the same pace however they are divided.
  replica.store.scrub_interval *= replica.shards;
  return {.replica = std::move(replica),
          .replicas = settings.replicas,
          .base = settings.address,
          .index = static_cast<uint16_t>(index),
          .count = static_cast<uint16_t>(count)};
}

}  // namespace ikada::dataplane
