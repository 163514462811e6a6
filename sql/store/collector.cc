#include "sql/store/collector.h"

namespace ikada::sql {
namespace {

// Few enough that other writes to the shard hardly wait.
constexpr uint32_t kKeysPerStep = 2048;

std::vector<KeyValue> markers_of(Store& store, const Keys& keys) {
  std::vector<KeyValue> markers;
  for (KeySpan rest = span_of(keys.markers_and_fences()); !rest.empty();) {
    for (KeyValue& row : store.next_page(rest, kKeysPerStep).rows)
      markers.push_back(std::move(row));
  }
  return markers;
}

// In the list of databases, a marker stands for a whole database.
void bury(Store& store, DatabaseId database, const std::string& marker) {
  const Keys keys(database);
  const uint64_t id = keys.id_in(marker);
  KeyRange range = KeyRange::with_prefix(keys.data(id));
  if (database == kListOfDatabases) {
    store.apply(Txn().del(Keys(id).schema()));
    range = Keys(id).everything();
  }
  for (KeySpan rest = span_of(range); !rest.empty();) {
    const Page page = store.next_page(rest, kKeysPerStep);
    if (!page.rows.empty()) store.apply(Txn().del_range(page.range));
  }
  store.apply(Txn().del(marker));
}

void expire(Store& store, const KeyValue& marker, Duration silence) {
  Txn txn;
  txn.if_version(marker.key, marker.version);
  if (marker.value == kFenced && silence >= Collector::kFencePatience)
    store.apply(txn.del(marker.key));
  if (marker.value == kLoading && silence >= Collector::kLoadPatience)
    store.apply(txn.put(marker.key, kDead));
}

}  // namespace

void Collector::sweep(Store& store, std::span<const DatabaseId> databases, Instant now) {
  Sightings current;
  for (const DatabaseId database : databases) {
    for (const KeyValue& marker : markers_of(store, Keys(database))) {
      if (marker.value == kDead) {
        bury(store, database, marker.key);
      } else {
        const auto sighting = sightings_.try_emplace({marker.key, marker.version}, now).first;
        current.insert(*sighting);
        expire(store, marker, now - sighting->second);
      }
    }
  }
  sightings_ = std::move(current);
}

}  // namespace ikada::sql
