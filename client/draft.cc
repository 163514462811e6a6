#include "client/draft.h"

namespace ikada::client {

Txn Draft::as_txn() const {
  Txn txn;
  for (const auto& [key, version] : versions_) txn.if_version(key, version);
  for (const Scanned& scan : scans_) txn.if_unchanged(scan.range, scan.keys, scan.version);
  for (const auto& [begin, end] : writes_.ranges())
    txn.del_range({std::string(begin), std::string(end)});
  for (const auto& [key, value] : writes_.keys()) {
    if (value) {
      txn.put(key, *value);
    } else {
      txn.del(key);
    }
  }
  return txn;
}

}  // namespace ikada::client
