// Ikada's B+tree, driven as a replica drives it: puts as in StateMachine, gets as in Queries, and a
// turn for the disk after each batch.

#include "base/io/clock.h"
#include "bench/micro/scratch.h"
#include "bench/micro/tree.h"
#include "storage/store.h"

namespace ikada::micro {
namespace {

using namespace storage;

constexpr ReplicaId kOwner{{1}, {1}, {}};
constexpr Keyspace kKeyspace{1};

// Holds the tree twice over, since a checkpoint freezes the pages that it has yet to write.
constexpr size_t kPoolBytesPerKey = 384;

class IkadaTree final : public Engine {
 public:
  explicit IkadaTree(size_t keys)
      : store_(created(file_), kOwner, {.pool_bytes = 16 * kMiB + keys * kPoolBytesPerKey},
               random_) {}
  ~IkadaTree() override { file_.drain(); }

  void put(Batch keys) override {
    const std::span<Lookup> lookups = prefetch(keys);
    for (size_t i = 0; i < keys.size(); ++i) {
      const auto value = value_of(keys[i]);
      const Value versioned{++version_, bytes_of(value)};
      until([&] { return tree().put(lookups[i].key, versioned, lookups[i].reached); });
    }
    take_turn();
  }

  size_t get(Batch keys) override {
    const std::span<Lookup> lookups = prefetch(keys);
    size_t right = 0;
    for (size_t i = 0; i < keys.size(); ++i) {
      std::optional<Value> value;
      until([&] { return (value = tree().reader().get(tree().root(), lookups[i])).has_value(); });
      right += is_value_of(keys[i], value->bytes) ? 1 : 0;
    }
    return right;
  }

  void checkpoint() override {
    until([&] { return store_.begin_checkpoint(Index{version_.value}, {}); });
  }

  void await_checkpoint() override {
    until([&] { return !store_.checkpointing(); });
  }

 private:
  static DiskFile created(const ScratchFile& file) {
    Store::create(file.file(), kOwner);
    return file.file();
  }

  Tree& tree() { return store_.tree(); }

  std::span<Lookup> prefetch(Batch keys) {
    batch_.clear();
    for (const Key& key : keys) batch_.add(kKeyspace, bytes_of(key));
    IKADA_ASSERT(batch_.lookups().size() == keys.size());
    tree().reader().prefetch(tree().root(), batch_);
    return batch_.lookups();
  }

  void take_turn() {
    const Instant now = clock_.now();
    file_.poll();
    store_.poll(now);
    store_.flush(now);
  }

  void until(auto done) {
    while (!done()) {
      if (store_.growth_refused()) throw Fatal("the disk is full");
      store_.flush(clock_.now());
      file_.await_completion();
      store_.poll(clock_.now());
    }
  }

  SteadyClock clock_;
  Random random_{1};
  ScratchFile file_;
  Store store_;
  KeyBatch batch_;
  Version version_;
};

[[maybe_unused]] const bool added = add_engine("ikada", open_engine<IkadaTree>);

}  // namespace
}  // namespace ikada::micro
