#pragma once

#include <map>

#include "storage/queries.h"
#include "storage/store.h"
#include "tests/sim/sim_disk.h"

namespace ikada::storage {

using Contents = std::map<std::string, std::string>;

// A store on a simulated disk, with calls that wait for it.
struct Rig {
  static constexpr ReplicaId kOwner{{1}, {1}, {}};

  explicit Rig(uint64_t seed = 1, size_t frames = 64)
      : options{frames * FrameStock::kBytesPerFrame, 256 * kKiB},
        random(seed),
        disk(timeline, seed) {
    Store::create({disk, file}, kOwner);
    open();
  }

  void open() { store.emplace(DiskFile{disk, file}, kOwner, options, random); }

  void cut_power() {
    disk.cut_power();
    open();
  }

  // Lets one operation complete.
  void step() {
    store->flush(timeline.now());
    timeline.advance_to(disk.idle() ? timeline.now() + 10ms : disk.next_completion());
    disk.poll();
    store->poll(timeline.now());
  }

  void until(auto done) {
    for (int steps = 0; !done(); step()) {
      if (++steps > 100'000) throw std::runtime_error("the store is stuck");
    }
  }

  void put(Bytes key, Bytes value) {
    until([&] { return store->tree().put(key, {Version{1}, value}); });
  }

  bool erase(Bytes key) {
    std::optional<bool> existed;
    until([&] { return (existed = store->tree().erase(key)).has_value(); });
    return *existed;
  }

  std::optional<std::string> get(Bytes key) {
    std::optional<Value> value;
    until([&] {
      return (value = store->tree().reader().get(store->tree().root(), key)).has_value();
    });
    return value->exists() ? std::optional(std::string(value->bytes)) : std::nullopt;
  }

  std::string rows(const Root& root) {
    std::string rows;
    RowCursor cursor(store->tree().reader(), root);
    until([&] { return cursor.read(rows, SIZE_MAX) == TreeReader::ScanEnd::kExhausted; });
    return rows;
  }

  Contents contents(const Root& root) {
    Contents contents;
    const std::string all = rows(root);
    for (Bytes rest = all; !rest.empty();) {
      const auto row = take_front<protocol::Row>(rest);
      if (!contents.empty() && contents.rbegin()->first >= row.key)
        throw std::runtime_error("out of order");
      contents.emplace(row.key, row.value);
    }
    return contents;
  }
  Contents contents() { return contents(store->tree().root()); }

  void begin_checkpoint(uint64_t index) {
    until([&] { return store->begin_checkpoint({index}, {}); });
  }
  void finish_checkpoint() {
    until([&] { return !store->checkpointing(); });
  }
  void checkpoint(uint64_t index = 1) {
    begin_checkpoint(index);
    finish_checkpoint();
  }

  StoreOptions options;
  sim::Timeline timeline;
  Random random;
  sim::SimDisk disk;
  sim::SimFile file{disk, "the pages"};
  std::optional<Store> store;
};

}  // namespace ikada::storage
