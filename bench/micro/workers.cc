// Whole workers without the kernel. Each runs its shards of a one-node cluster on files in memory,
// and shares its thread with a client that writes to those shards over a sealed link on rings.

#include <benchmark/benchmark.h>

#include "bench/micro/memory_disk.h"
#include "client/core.h"
#include "dataplane/dpdk/rings/exchange.h"
#include "dataplane/dpdk/rings/line_port.h"
#include "dataplane/worker.h"
#include "dataplane/worker_options.h"
#include "protocol/sharding.h"

namespace ikada::micro {
namespace {

constexpr Address kBase{0xc612'0001, 7400};
constexpr size_t kMostWorkers = 2;
constexpr size_t kKeysPerShard = 10'000;
constexpr size_t kValueBytes = 64;
constexpr uint64_t kInFlightPerShard = 1000;
constexpr uint64_t kWarmUpWrites = 1'000'000;  // enough for the log to start reusing its space
constexpr int64_t kTimedWrites = 5'000'000;

// What the threads of one run share.
struct Cluster {
  Cluster(size_t shards, size_t workers)
      : node{.cluster = {1},
             .id = {1},
             .address = kBase,
             .keys = link::new_keyring(link::system_entropy),
             .founders = {{{1}, kBase}},
             .shards = shards,
             .log_bytes = dataplane::kMinLogBytes,
             .workers = workers},
        warming_up(workers) {}

  link::LinkOptions link_as(Authority role) const {
    return {.cluster = node.cluster, .keys = node.keys, .role = role, .cipher = link::fast_cipher};
  }

  dataplane::NodeSettings node;
  dpdk::Exchange exchange{dpdk::Workers{kBase, 2 * kMostWorkers}};  // the workers, then the clients
  std::atomic<size_t> warming_up;
};

class WorkerAndClient {
 public:
  WorkerAndClient(Cluster& cluster, size_t index)
      : worker_port_(cluster.exchange.take_line(index), kDefaultMtu),
        worker_(worker_options(cluster.node, index, cluster.node.workers), folders_, worker_port_,
                cluster.link_as(Authority::kPeer), clock_, index),
        client_port_(cluster.exchange.take_line(kMostWorkers + index), kDefaultMtu),
        sealed_(client_port_, clock_, cluster.link_as(Authority::kReadWrite)),
        client_(sealed_, clock_, {kBase}, {.timeout = 1min}, ~index),
        most_in_flight_(kInFlightPerShard * cluster.node.shards / cluster.node.workers) {
    for (Random random(index);
         keys_.size() < kKeysPerShard * cluster.node.shards / cluster.node.workers;) {
      const std::string key = std::to_string(random.next());
      const ShardId shard = protocol::shard_of(key, cluster.node.shards);
      if (protocol::worker_of(shard, cluster.node.workers) == index) keys_.push_back(key);
    }
  }

  // Returns how many writes were acknowledged.
  uint64_t turn() {
    const uint64_t before = acknowledged_;
    const auto done = [this](const ResultView& result) {
      IKADA_ASSERT(result.ok());
      ++acknowledged_;
    };
    while (sent_ - acknowledged_ < most_in_flight_ &&
           client_.write(protocol::Put{keys_[sent_ % keys_.size()], value_}, done)) {
      ++sent_;
    }
    client_.flush();
    worker_.poll();
    client_.poll();
    return acknowledged_ - before;
  }

 private:
  SteadyClock clock_;
  MemoryFolders folders_;
  dpdk::LinePort worker_port_;
  dataplane::Worker worker_;
  dpdk::LinePort client_port_;
  link::SealedPort sealed_;
  client::Core client_;
  uint64_t most_in_flight_;
  std::vector<std::string> keys_;
  std::string value_ = std::string(kValueBytes, 'v');
  uint64_t sent_ = 0;
  uint64_t acknowledged_ = 0;
};

std::optional<Cluster> cluster;

void writes(benchmark::State& state) {
  WorkerAndClient thread(*cluster, state.thread_index());
  for (uint64_t done = 0; done < kWarmUpWrites;) done += thread.turn();
  // The others' clients find their shards through the first worker, so it must keep turning.
  for (--cluster->warming_up; cluster->warming_up > 0;) thread.turn();
  for (uint64_t uncounted = 0; state.KeepRunning(); --uncounted) {
    while (uncounted == 0) uncounted = thread.turn();
  }
  state.SetItemsProcessed(state.iterations());
}

void configure(benchmark::internal::Benchmark* suite) {
  suite->Name("workers/writes")
      ->ArgName("shards")
      ->Setup(
          [](const benchmark::State& state) { cluster.emplace(state.range(0), state.threads()); })
      ->Teardown([](const benchmark::State&) { cluster.reset(); })
      ->Iterations(kTimedWrites)
      ->UseRealTime();
}

BENCHMARK(writes)->Apply(configure)->Arg(1);
BENCHMARK(writes)->Apply(configure)->Arg(kMostWorkers)->DenseThreadRange(1, kMostWorkers);

}  // namespace
}  // namespace ikada::micro
