#pragma once

#include "protocol/commands.h"
#include "storage/snapshots.h"
#include "storage/tree.h"

namespace ikada::storage {

// The state machine's counters.
struct Ledger {
  Version version;  // of the last transaction that wrote
  uint64_t ticks = 0;
  uint64_t system_keys = 0;

  static auto fields(auto& self) { return std::tie(self.version, self.ticks, self.system_keys); }
};

// The one way in which commands change the tree. All changes up to a commit() share one version,
// and open snapshots hear of each first. What must wait for a page returns nothing, or false.
class Editor {
 public:
  Editor(Tree& tree, Snapshots& snapshots, Ledger& ledger)
      : tree_(tree), snapshots_(snapshots), ledger_(ledger) {}

  const Ledger& ledger() const { return ledger_; }

  // No key has been deleted after this version.
  Version last_delete() const { return last_delete_; }
  void restart() { last_delete_ = ledger_.version; }

  std::optional<Value> get(Keyspace keyspace, Bytes key) {
    return tree_.reader().get(tree_.root(), TreeKey(keyspace, key).bytes());
  }

  void prefetch(KeyBatch& keys) { tree_.reader().prefetch(tree_.root(), keys); }

  // Visits tree keys and their versions, without reading values.
  TreeReader::ScanEnd list(Keyspace keyspace, const protocol::KeySpan& span,
                           const TreeReader::Visitor& visit) {
    const TreeKey begin(keyspace, span.begin);
    const TreeKey end(keyspace, span.end);
    return tree_.reader().scan(tree_.root(), {begin.bytes(), end.bytes(), false, false}, visit);
  }

  [[nodiscard]] bool put(Keyspace keyspace, Bytes key, Bytes value) {
    return put(keyspace, Lookup{TreeKey(keyspace, key).bytes()}, value);
  }

  [[nodiscard]] bool put(Keyspace keyspace, const Lookup& lookup, Bytes value) {
    if (!preserve(keyspace, lookup.key)) return false;
    const uint64_t keys_before = tree_.root().keys;
    if (!tree_.put(lookup.key, {ledger_.version + 1, value}, lookup.reached)) return false;
    count_system_keys(keyspace, keys_before);
    return true;
  }

  // Whether the key was there.
  [[nodiscard]] std::optional<bool> erase(Keyspace keyspace, Bytes key) {
    const TreeKey tree_key(keyspace, key);
    if (!preserve(keyspace, tree_key.bytes())) return {};
    const uint64_t keys_before = tree_.root().keys;
    const std::optional<bool> existed = tree_.erase(tree_key.bytes());
    count_system_keys(keyspace, keys_before);
    if (existed.value_or(false)) last_delete_ = ledger_.version + 1;
    return existed;
  }

  Version commit() { return ++ledger_.version; }

 private:
  bool preserve(Keyspace keyspace, Bytes tree_key) {
    if (!snapshots_.watches(keyspace)) return true;
    const std::optional<Value> old = tree_.reader().get(tree_.root(), tree_key);
    if (old) snapshots_.keep(tree_key, *old, ledger_.version + 1);
    return old.has_value();
  }

  void count_system_keys(Keyspace keyspace, uint64_t keys_before) {
    if (keyspace == protocol::kSystemKeyspace)
      ledger_.system_keys += tree_.root().keys - keys_before;
  }

  Tree& tree_;
  Snapshots& snapshots_;
  Ledger& ledger_;
  Version last_delete_;
};

}  // namespace ikada::storage
