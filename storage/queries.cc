#include "storage/queries.h"

namespace ikada::storage {
namespace {

using namespace protocol;
using enum TreeReader::ScanEnd;

// One burst of fragments, so that a reply of small values takes one round trip.
constexpr size_t kFullReplyBytes = 60 * kKiB;
constexpr size_t kMaxSkippedKeys = 4096;

}  // namespace

std::optional<ReadReply> Queries::answer(const View& view, const Read& read, OnMiss on_miss) {
  answers_.clear();
  const auto* scan = std::get_if<Scan>(&read.query);
  operations_ = scan != nullptr ? 1 : 0;
  const bool complete = scan != nullptr
                            ? fill(view, read.keyspace, *scan)
                            : fill(view, read.keyspace, std::get<Get>(read.query), on_miss);
  if (!complete && answers_.empty()) return {};
  return ReadReply{
      read.id, complete ? Extent::kComplete : Extent::kPartial, view.version, {answers_}};
}

bool Queries::fill(const View& view, Keyspace keyspace, const Get& get, OnMiss on_miss) {
  keys_.clear();
  for (Bytes rest = get.keys.bytes; !rest.empty();) keys_.add(keyspace, take_front<Bytes>(rest));
  if (!reader_.prefetch(view.root, keys_) && on_miss == OnMiss::kWaitForAll) return false;
  for (const Lookup& lookup : keys_.lookups()) {
    if (answers_.size() >= kFullReplyBytes) return false;
    std::optional<Value> value = reader_.get(view.root, lookup);
    if (!value) return false;
    if (view.past != nullptr) value = view.past->as_of(lookup.key, *value, view.version);
    encode_onto(answers_, Found{value->version, value->bytes});
    ++operations_;
  }
  return true;
}

bool Queries::fill(const View& view, Keyspace keyspace, const Scan& scan) {
  const TreeKey begin(keyspace, scan.begin);
  const TreeKey end(keyspace, bounded(scan.end));
  const TreeReader::Range range{begin.bytes(), end.bytes(), scan.reverse};
  uint32_t rows_left = scan.limit;
  const auto add_row = [&](Bytes key, Value value) {
    encode_onto(answers_, Row{TreeKey::user_part(key), value.version, value.bytes});
    return --rows_left > 0 && answers_.size() < kFullReplyBytes;
  };
  if (view.past != nullptr) return scan_past(view, range, std::ref(add_row));
  return reader_.scan(view.root, range, std::ref(add_row)) == kExhausted;
}

// Walks the tree and the replaced values side by side, since a key may be in either alone.
bool Queries::scan_past(const View& view, const TreeReader::Range& range,
                        const TreeReader::Visitor& visit) {
  span_.begin = range.begin;
  span_.end = range.end;
  span_.reverse = range.reverse;
  size_t skipped = 0;
  const auto visit_at = [&](Bytes key, Value present) {
    span_.pass(key);
    const Value value = view.past->as_of(key, present, view.version);
    if (value.exists()) return last_skipped_.clear(), visit(key, value);
    last_skipped_ = key;
    return ++skipped < kMaxSkippedKeys;
  };
  const auto visit_deleted = [&](std::optional<Bytes> before) {
    for (std::optional<Bytes> key; (key = view.past->first_in(span_));) {
      if (before && !span_.comes_before(*key, *before)) break;
      if (!visit_at(*key, {})) return false;
    }
    return true;
  };
  const auto visit_both = [&](Bytes key, Value value) {
    return visit_deleted(key) && visit_at(key, value);
  };
  last_skipped_.clear();
  if (reader_.scan(view.root, range, std::ref(visit_both)) == kExhausted && visit_deleted({}))
    return true;
  // Any number of keys may be newer than the snapshot. A row without a version says how far it got.
  if (!last_skipped_.empty()) visit(last_skipped_, {});
  return false;
}

TreeReader::ScanEnd RowCursor::read(std::string& rows, size_t max_bytes) {
  const std::string begin = next_key_;
  const TreeKey end(kSystemKeyspace, bounded({}));
  return reader_->scan(root_, {begin, end.bytes()}, [&](Bytes key, Value value) {
    encode_onto(rows, Row{key, value.version, value.bytes});
    next_key_.assign(key).push_back('\0');
    return rows.size() < max_bytes;
  });
}

}  // namespace ikada::storage
