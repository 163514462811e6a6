#pragma once

#include <ikada/types.h>

#include <map>
#include <span>

#include "client/snapshot.h"
#include "protocol/write_set.h"

namespace ikada::client {

// What an interactive transaction has read from its snapshot, and what it means to write.
class Draft {
 public:
  explicit Draft(const Snapshot& snapshot) : snapshot_(snapshot) {}

  protocol::WriteSet& writes() { return writes_; }

  void note_read(Bytes key, uint64_t version) { versions_.emplace(key, version); }
  void note_scan(const KeyRange& range, std::span<const KeyValue> rows);

  // The writes, on condition that all that was read is still so.
  Txn as_txn() const;

 private:
  const Snapshot& snapshot_;
  std::map<std::string, uint64_t, std::less<>> versions_;
  Txn scans_;  // only guards
  protocol::WriteSet writes_;
};

}  // namespace ikada::client
