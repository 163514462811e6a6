#include "client/handles.h"

namespace ikada {
namespace client {

SnapshotReader::SnapshotReader(Connection& connection, ReadOptions options,
                               std::optional<KeyRange> cut)
    : connection_(connection), options_(options), to_cut_(std::move(cut)) {
  connection.with_core([&](Core& core) { snapshot_ = core.new_snapshot(); });
}

Result SnapshotReader::read(auto start) {
  if (const auto range = std::exchange(to_cut_, std::nullopt); range && state_.ok()) {
    state_ = connection_.await([&](Core& core, const Callback& done) {
      return core.cut(*range, options_, done, snapshot_);
    });
  }
  if (!state_.ok()) return state_;
  used_ = true;
  Result result = connection_.await(start);
  if (!result.ok() && result.status != Status::kNotFound) state_ = result;
  return result;
}

Result SnapshotReader::get(Bytes key) {
  return read(
      [&](Core& core, const Callback& done) { return core.get(key, options_, done, &snapshot_); });
}

Result SnapshotReader::scan(const protocol::Scan& scan) {
  return read([&](Core& core, const Callback& done) {
    return core.scan(scan, options_, done, &snapshot_);
  });
}

void SnapshotReader::close() {
  if (state_.ok()) state_ = {Status::kRefused, "the transaction has ended"};
  if (std::exchange(used_, false))
    connection_.with_core([&](Core& core) { core.close(snapshot_); });
}

}  // namespace client

ReadSnapshot::Parts::Parts(client::Connection& to, ReadOptions read)
    : connection(to), options(read) {
  connection.with_core([&](client::Core& core) { snapshot = core.new_snapshot(); });
}

ReadSnapshot::Parts::~Parts() {
  connection.with_core([&](client::Core& core) { core.close_unflushed(snapshot); });
}

ReadSnapshot::ReadSnapshot(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}
ReadSnapshot::ReadSnapshot(ReadSnapshot&&) noexcept = default;
ReadSnapshot& ReadSnapshot::operator=(ReadSnapshot&&) noexcept = default;
ReadSnapshot::~ReadSnapshot() = default;

bool ReadSnapshot::get(std::string_view key, Callback done) {
  return parts_->connection.submit(done, [&](client::Core& core, Callback taken) {
    return core.get(key, parts_->options, std::move(taken), &parts_->snapshot);
  });
}

bool ReadSnapshot::scan(const KeyRange& range, ScanOptions options, Callback done) {
  const auto limit = static_cast<uint32_t>(std::min<uint64_t>(options.limit, UINT32_MAX));
  return parts_->connection.submit(done, [&](client::Core& core, Callback taken) {
    return core.scan({range.begin, range.end, limit, options.reverse}, parts_->options,
                     std::move(taken), &parts_->snapshot);
  });
}

Cursor::Cursor(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}
Cursor::Cursor(Cursor&&) noexcept = default;
Cursor& Cursor::operator=(Cursor&&) noexcept = default;
Cursor::~Cursor() = default;

const KeyValue* Cursor::next() {
  Parts& parts = *parts_;
  while (parts.result.ok()) {
    if (const KeyValue* row = parts.pager.next()) return row;
    if (!parts.pager.needs_page()) break;
    Result page = parts.reader.scan(parts.pager.next_scan());
    parts.result = {page.status, page.reason, page.version};
    if (!page.ok()) break;
    if (parts.own_reader && !page.more) parts.reader.close();
    parts.pager.take(std::move(page));
  }
  if (parts.own_reader) parts.reader.close();
  return nullptr;
}

const Result& Cursor::result() const { return parts_->result; }

}  // namespace ikada
