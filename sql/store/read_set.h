#pragma once

#include <map>

#include "base/limits.h"
#include "sql/store/store.h"

namespace ikada::sql {

// What a transaction has read, as the guards that say it is all still so.
class ReadSet {
 public:
  using Versions = std::map<std::string, uint64_t, std::less<>>;

  void note_row(Bytes key, uint64_t version) { note(rows_, key, version); }
  void note_name(Bytes key, uint64_t version) { note(names_, key, version); }

  void note_page(const Page& page) {
    if (!scans_.empty() && scans_.back().extend(page)) return;
    if (count(page.range.begin.size() + page.range.end.size()))
      scans_.push_back({page.range, page.rows.size(), page.version});
  }

  // Past a transaction's limits it only counts, and has no guards to give.
  bool complete() const {
    return guards_ <= kMaxTransactionOperations && bytes_ <= kMaxTransactionBytes;
  }
  size_t guards() const { return guards_; }
  size_t bytes() const { return bytes_; }
  const Versions& rows() const { return rows_; }
  bool has_scans() const { return !scans_.empty(); }

  void guard(Txn& txn) const {
    for (const auto& [key, version] : names_) txn.if_version(key, version);
    for (const auto& [key, version] : rows_) txn.if_version(key, version);
    for (const Scan& scan : scans_) txn.if_unchanged(scan.range, scan.keys, scan.version);
  }

 private:
  static constexpr size_t kBytesPerGuard = 24;

  struct Scan {
    KeyRange range;
    uint64_t keys;
    uint64_t version;

    bool extend(const Page& page) {
      if (page.version != version ||
          (page.range.begin != range.end && page.range.end != range.begin))
        return false;
      range = {std::min(range.begin, page.range.begin), std::max(range.end, page.range.end)};
      keys += page.rows.size();
      return true;
    }
  };

  void note(Versions& versions, Bytes key, uint64_t version) {
    if (!versions.contains(key) && count(key.size())) versions.emplace(key, version);
  }

  bool count(size_t key_bytes) {
    ++guards_;
    bytes_ += key_bytes + kBytesPerGuard;
    return complete();
  }

  Versions names_;  // of the catalog, for which the schema key can vouch
  Versions rows_;
  std::vector<Scan> scans_;
  size_t guards_ = 0;
  size_t bytes_ = 0;
};

}  // namespace ikada::sql
