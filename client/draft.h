#pragma once

#include <ikada/types.h>

#include <map>

#include "protocol/write_set.h"

namespace ikada::client {

// What an interactive transaction has read from its snapshot, and what it means to write.
class Draft {
 public:
  protocol::WriteSet& writes() { return writes_; }

  void note_read(Bytes key, uint64_t version) { versions_.emplace(key, version); }
  void note_scan(KeyRange range, uint64_t keys, uint64_t version) {
    scans_.push_back({std::move(range), keys, version});
  }

  // The writes, on condition that all that was read is still so.
  Txn as_txn() const;

 private:
  struct Scanned {
    KeyRange range;
    uint64_t keys;
    uint64_t version;
  };

  std::map<std::string, uint64_t, std::less<>> versions_;
  std::vector<Scanned> scans_;
  protocol::WriteSet writes_;
};

}  // namespace ikada::client
