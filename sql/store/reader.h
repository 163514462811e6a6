#pragma once

#include "sql/store/keys.h"
#include "sql/store/read_set.h"

namespace ikada::sql {

// A transaction's reads of what others have committed. They come from one snapshot, which it trades
// for a newer one only if everything that was read is the same there.
class Reader {
 public:
  Reader(Store& store, const Keys& keys, ReadOptions options)
      : store_(store), keys_(keys), options_(options) {}

  Answers get(std::span<const std::string> keys);

  // For a row about to be written: reads it as it is now, if that is cheap and consistent.
  Result get_newest(const std::string& key);

  // These leave it to the caller to note the pages as read.
  Page first_page(const KeySpan& span, uint32_t limit);
  Answers first_pages(std::span<const KeySpan> spans, uint32_t limit);

  // Moves to a snapshot of the present, or throws a serialization failure.
  void renew();

  // The version of the database's schema key in the snapshot.
  uint64_t schema_version();

  // The first read checks this in its own round trip, and is a serialization failure if it is
  // false. check_assumption() does so at once, if no read has.
  void assume_schema(uint64_t version) { assumed_schema_ = version; }
  void check_assumption();
  void forget_assumption() { assumed_schema_.reset(); }

  bool has_read() const { return snapshot_.has_value(); }
  bool is_stale() const { return options_.stale; }

  // Guards cannot tell a key that stayed absent from one that came and went, so what was read from
  // two snapshots is known to be consistent only once the commit has checked it.
  bool was_renewed() const { return renewed_; }

  ReadSet& read_set() { return read_set_; }

 private:
  void read(absl::FunctionRef<void()> ask);
  bool try_read(absl::FunctionRef<void()> ask);
  std::optional<Result> get_by_moving_on(const std::string& key);

  Store& store_;
  const Keys& keys_;
  ReadOptions options_;
  std::optional<ReadSnapshot> snapshot_;
  std::optional<uint64_t> schema_;
  std::optional<uint64_t> assumed_schema_;
  ReadSet read_set_;
  bool renewed_ = false;
};

}  // namespace ikada::sql
