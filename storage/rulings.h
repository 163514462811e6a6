#pragma once

#include <absl/container/btree_map.h>

#include "protocol/two_phase.h"

namespace ikada::storage {

// The transactions that this shard has committed as their home, each kept until every other shard
// has finished it. An abort needs no record. It is replicated state.
class Rulings {
 public:
  struct Record {
    protocol::TxnId txn;
    protocol::Ruling ruling = protocol::Ruling::kAbort;
    ShardSet unfinished;
    uint64_t serial = 0;  // counts up

    static auto fields(auto& self) {
      return std::tie(self.txn, self.ruling, self.unfinished, self.serial);
    }
  };

  const absl::btree_map<protocol::TxnId, Record>& records() const { return records_; }
  uint64_t newest_serial() const { return newest_serial_; }

  protocol::Ruling on(const protocol::TxnId& txn) const {
    const auto found = records_.find(txn);
    return found == records_.end() ? protocol::Ruling::kAbort : found->second.ruling;
  }

  void record(const protocol::TxnId& txn, protocol::Ruling ruling, ShardSet prepared) {
    if (!prepared.empty()) records_[txn] = {txn, ruling, prepared, ++newest_serial_};
  }

  void forget(const protocol::TxnId& txn, ShardSet finished) {
    const auto found = records_.find(txn);
    if (found == records_.end()) return;
    found->second.unfinished.remove(finished);
    if (found->second.unfinished.empty()) records_.erase(found);
  }

  void save(std::string& out) const {
    encode_onto(out, newest_serial_, Varint{records_.size()});
    for (const auto& [txn, record] : records_) encode_onto(out, record);
  }

  [[nodiscard]] bool load(Decoder& saved) {
    std::vector<Record> records;
    records_.clear();
    if (!saved.get(newest_serial_) || !saved.get(records)) return false;
    for (const Record& record : records) records_[record.txn] = record;
    return true;
  }

  // At least what save() would write.
  size_t saved_bytes() const { return (records_.size() + 1) * sizeof(Record); }

 private:
  absl::btree_map<protocol::TxnId, Record> records_;
  uint64_t newest_serial_ = 0;
};

}  // namespace ikada::storage
