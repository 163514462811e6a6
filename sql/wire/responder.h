#pragma once

#include <list>

#include "sql/wire/channel.h"
#include "sql/wire/copy.h"
#include "sql/wire/shelf.h"

namespace ikada::sql::wire {

using SharedPrepared = std::shared_ptr<const Prepared>;

// The rows that a statement made past the limit of the Execute that ran it.
class Surplus {
 public:
  // Throws an Error if it would then take more than `room` bytes.
  void push(const Row& row, size_t room);
  Row pop(size_t columns);

  bool empty() const { return rows_.empty(); }
  size_t bytes() const { return bytes_; }

 private:
  std::list<std::string> rows_;  // encoded
  size_t bytes_ = 0;
};

// How an Execute wants its rows.
struct Fetch {
  const Formats& formats;
  uint64_t max_rows;
  Surplus& surplus;
  size_t room;  // for the surplus
};

// The client as one statement sees it: rows and notices become messages, and COPY data rows.
class Responder final : public Peer {
 public:
  // Without a fetch it follows the simple protocol: it describes the rows, and sends all as text.
  Responder(Channel& channel, Shelf<SharedPrepared>& statements, const Fetch* fetch = nullptr)
      : channel_(channel), statements_(statements), fetch_(fetch) {}

  // After the statement has succeeded.
  void finish();

  uint64_t rows_made() const { return rows_made_; }  // for a fetch

  void begin_rows(const Fields& fields) override;
  void begin_copy_out(const Fields& fields, const CopyFormat& format) override;
  void send_row(const Row& row) override;
  void begin_copy_in(const Fields& fields, const CopyFormat& format) override;
  std::optional<Row> receive_row() override { return copy_in_->next(); }
  void notify(Severity severity, const Error& notice) override;
  void deallocate(std::optional<std::string_view> name) override;

 private:
  void send_copy_data(Bytes bytes);
  std::optional<Bytes> receive_copy_data();

  Channel& channel_;
  Shelf<SharedPrepared>& statements_;
  const Fetch* fetch_;
  Fields fields_;
  uint64_t rows_made_ = 0;
  std::optional<CopyReader> copy_in_;
  std::optional<CopyWriter> copy_out_;
};

}  // namespace ikada::sql::wire
