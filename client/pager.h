#pragma once

#include "client/draft.h"
#include "protocol/messages.h"

namespace ikada::client {

// Turns the pages of a scan into rows. Within a transaction it notes each page as read, and lays
// the transaction's own writes over it. It does no I/O: its owner fetches the pages.
class Pager {
 public:
  // `draft` may be null.
  Pager(const KeyRange& range, ScanOptions options, Draft* draft);

  // The next row, valid until the next call. Null at the end, or if needs_page().
  const KeyValue* next();

  bool needs_page() const { return rows_left_ > 0 && position_ == page_.size() && more_; }
  protocol::Scan next_scan() const;
  void take(Result page);

 private:
  const KeyValue* next_own(const KeyValue* stored);

  Draft* draft_;
  uint64_t rows_left_;
  protocol::KeySpan unfetched_;
  protocol::KeySpan unseen_;
  bool more_ = true;
  uint32_t page_rows_;
  std::vector<KeyValue> page_;
  size_t position_ = 0;
  KeyValue own_;
};

}  // namespace ikada::client
