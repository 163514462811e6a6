#include "sql/wire/responder.h"

#include "sql/limits.h"
#include "sql/types/encoding.h"
#include "sql/wire/limits.h"

namespace ikada::sql::wire {
namespace {

// With its place in the list, and what the allocator keeps beside it.
size_t bytes_for(const std::string& values) { return 2 * sizeof(std::string) + values.capacity(); }

}  // namespace

void Surplus::push(const Row& row, size_t room) {
  std::string values = encode_row(row);
  values.shrink_to_fit();
  if (bytes_ + bytes_for(values) > room) {
    past_bytes(kMaxSuspendedBytes, "what portals have yet to hand out", state::kOutOfMemory,
               "Fetch all rows at once, or use COPY; both stream.");
  }
  bytes_ += bytes_for(rows_.emplace_back(std::move(values)));
}

Row Surplus::pop(size_t columns) {
  bytes_ -= bytes_for(rows_.front());
  Row row(columns);
  decode_row(rows_.front(), row);
  rows_.pop_front();
  return row;
}

void Responder::finish() {
  if (!copy_out_) return;
  send_copy_data(copy_out_->trailer());
  channel_.reply().signal(Signal::kCopyDone);
}

void Responder::begin_rows(const Fields& fields) {
  fields_ = fields;
  if (fetch_ == nullptr) channel_.reply().row_description(fields, {});
}

void Responder::begin_copy_out(const Fields& fields, const CopyFormat& format) {
  const bool binary = format.kind == CopyFormat::Kind::kBinary;
  channel_.reply().copy_response(CopyDirection::kOut, fields.size(), binary);
  send_copy_data(copy_out_.emplace(fields, format).header());
}

void Responder::send_row(const Row& row) {
  if (copy_out_) {
    send_copy_data(copy_out_->row(row));
  } else if (fetch_ == nullptr) {
    channel_.reply().data_row(row, fields_, {});
  } else if (rows_made_++ < fetch_->max_rows) {
    channel_.reply().data_row(row, fields_, fetch_->formats);
  } else {
    fetch_->surplus.push(row, fetch_->room);
  }
  channel_.flush_if_full();
}

void Responder::begin_copy_in(const Fields& fields, const CopyFormat& format) {
  const bool binary = format.kind == CopyFormat::Kind::kBinary;
  channel_.reply().copy_response(CopyDirection::kIn, fields.size(), binary);
  channel_.flush();
  copy_in_.emplace(fields, format, [this] { return receive_copy_data(); });
}

void Responder::notify(Severity severity, const Error& notice) {
  channel_.reply().notice(severity, notice);
}

void Responder::deallocate(std::optional<std::string_view> name) {
  if (!name) return statements_.remove_named();
  statements_.at(*name);  // unlike a Close message, it is an error if there is none
  statements_.remove(*name);
}

void Responder::send_copy_data(Bytes bytes) {
  if (!bytes.empty()) channel_.reply().copy_data(bytes);
}

std::optional<Bytes> Responder::receive_copy_data() {
  const Request request = channel_.receive();
  if (const auto* data = std::get_if<CopyData>(&request)) return data->bytes;
  if (std::holds_alternative<CopyDone>(request)) return std::nullopt;
  if (const auto* failure = std::get_if<CopyFail>(&request)) {
    throw Error(state::kCanceled, "COPY from stdin failed: " + std::string(failure->reason));
  }
  // A driver sends these after an Execute, before it knows that the statement is a COPY.
  if (std::holds_alternative<Sync>(request) || std::holds_alternative<Flush>(request)) return "";
  // The client would wait in vain for that message's own answer.
  channel_.dismiss("unexpected message during COPY from stdin");
}

}  // namespace ikada::sql::wire
