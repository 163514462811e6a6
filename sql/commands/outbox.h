#pragma once

#include <utility>

#include "sql/peer.h"
#include "sql/store/reader.h"

namespace ikada::sql {

// Holds back what one attempt at a statement has for the client, so that it can still be retried.
class Outbox {
 public:
  Outbox(Peer& peer, Reader& reader, bool wants_notices)
      : peer_(peer), reader_(reader), wants_notices_(wants_notices) {}

  void begin_rows(const Fields& fields) { fields_ = fields; }

  void send_row(Row row) {
    if (released_) return peer_.send_row(row);
    bytes_ += footprint(row);
    rows_.push_back(std::move(row));
    if (bytes_ > kMaxHeldBytes) release();
  }

  void notify(SqlState code, const std::string& message) {
    if (wants_notices_) notices_.emplace_back(code, message);
  }

  // Sends what is held, once it is known to rest on the current catalog. There is no retry after
  // it.
  Peer& release() {
    reader_.check_assumption();
    if (std::exchange(released_, true)) return peer_;
    for (const Error& notice : notices_) peer_.notify(Severity::kNotice, notice);
    if (fields_) peer_.begin_rows(*fields_);
    for (const Row& row : std::exchange(rows_, {})) peer_.send_row(row);
    return peer_;
  }

  bool released() const { return released_; }

 private:
  static constexpr size_t kMaxHeldBytes = 1 * kMiB;

  Peer& peer_;
  Reader& reader_;
  bool wants_notices_;
  std::vector<Error> notices_;
  std::optional<Fields> fields_;
  std::vector<Row> rows_;
  size_t bytes_ = 0;
  bool released_ = false;
};

}  // namespace ikada::sql
