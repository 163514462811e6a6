#include "bench/loading.h"

#include "bench/generator.h"
#include "bench/operations.h"
#include "cli/exit.h"
#include "cli/text.h"
#include "client/pager.h"

namespace ikada::bench {
namespace {

// Enough to keep a cluster busy, and too little to outlast a timeout.
constexpr size_t kBytesInFlight = 4 * kMiB;
constexpr size_t kMaxInFlight = 16'384;

}  // namespace

void load(const ClientSettings& settings, const Plan& plan, const NetworkMaker& make_network,
          const SecondObserver& observer) {
  ClientSettings batching = settings;
  batching.batch = true;
  const Kind kind = plan.workload.has(Kind::kTransfer) ? Kind::kLoadBalance : Kind::kLoadValue;
  const size_t in_flight = kBytesInFlight / (Dataset::kKeyBytes + plan.value_bytes);
  Generator loader(batching, {.clients = 1, .in_flight = std::min(in_flight, kMaxInFlight)},
                   make_network);
  cli::succeeded(loader.run({{"load", kind}, plan.keys, plan.value_bytes}, observer).first_error);
}

size_t count_shards(const ClientSettings& settings, const NetworkMaker& make_network) {
  ClientPool pool(settings, make_network, 1, 1);
  cli::succeeded(pool.await([](client::Core& client, Callback done) {
    return client.scan({.limit = 1}, {.stale = true}, std::move(done));
  }));
  return pool[0].shard_count();
}

bool total_is_conserved(const ClientSettings& settings, uint64_t accounts,
                        const NetworkMaker& make_network) {
  ClientPool pool(settings, make_network, 1, 1);
  client::Snapshot snapshot = pool[0].new_snapshot();
  Dataset dataset(0);
  const KeyRange range{std::string(dataset.key(0)), std::string(dataset.key(accounts))};
  cli::succeeded(pool.await([&](client::Core& client, Callback done) {
    return client.cut(range, {}, std::move(done), snapshot);
  }));
  client::Pager pager(range, {}, nullptr);
  uint64_t found = 0;
  uint64_t total = 0;  // unsigned, so that no forged balance can overflow it
  while (pager.needs_page()) {
    pager.take(cli::succeeded(pool.await([&](client::Core& client, Callback done) {
      return client.scan(pager.next_scan(), {}, std::move(done), &snapshot);
    })));
    while (const KeyValue* row = pager.next()) {
      const std::optional<int64_t> balance = cli::parse_integer(row->value);
      found += balance ? 1 : 0;
      total += balance.value_or(0);
    }
  }
  pool[0].close(snapshot);
  return found == accounts && total == accounts * kOpeningBalance;
}

}  // namespace ikada::bench
