#pragma once

#include "storage/editor.h"

namespace ikada::storage {

// The results of transactions that carried the caller's own id, as keys of the system keyspace.
// They are filed under the period in which they ran, and a period is deleted when the one after it
// ends. So each is kept for between one period and two.
class RequestIds {
 public:
  RequestIds(Editor& editor, uint64_t ticks_per_period)
      : editor_(editor), ticks_per_period_(ticks_per_period) {}

  // What was filed under this id, which does not exist() if nothing was. Nothing if it must wait.
  std::optional<Value> find(Keyspace keyspace, Bytes id) {
    const std::optional<Value> recent =
        editor_.get(protocol::kSystemKeyspace, key(0, keyspace, id));
    if (!recent || recent->exists()) return recent;
    return editor_.get(protocol::kSystemKeyspace, key(1, keyspace, id));
  }

  [[nodiscard]] bool file(Keyspace keyspace, Bytes id, Bytes record) {
    return editor_.put(protocol::kSystemKeyspace, key(0, keyspace, id), record);
  }

  // The steps of a transaction in the system keyspace that deletes all that has expired.
  Bytes expiry() {
    key_ = encode(protocol::Step(protocol::DeleteRange{{}, key(1, {}, {})}));
    return key_;
  }

  // The tree key of a result for a shard whose ticks start over, after `periods` whole periods.
  static std::string key_after_restart(Bytes tree_key, uint64_t periods) {
    std::string key(tree_key);
    if (key.size() < sizeof(Keyspace) + sizeof periods) return key;
    char* at = &key[sizeof(Keyspace)];
    const uint64_t period = std::byteswap(load<uint64_t>(at));
    store(at, std::byteswap(period - std::min(period, periods)));
    return key;
  }

 private:
  Bytes key(uint64_t periods_ago, Keyspace keyspace, Bytes id) {
    const uint64_t period = 1 + editor_.ledger().ticks / ticks_per_period_ - periods_ago;
    key_.clear();
    encode_onto(key_, std::byteswap(period), keyspace, Tail{id});
    return key_;
  }

  Editor& editor_;
  uint64_t ticks_per_period_;
  std::string key_;
};

}  // namespace ikada::storage
