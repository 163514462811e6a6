#include "storage/queries.h"

namespace ikada::storage {
namespace {

using namespace protocol;

// One burst of fragments, so that a reply of small values takes one round trip.
constexpr size_t kFullReplyBytes = 60 * kKiB;

}  // namespace

std::optional<ReadReply> Queries::answer(const Root& root, const Read& read) {
  answers_.clear();
  const bool complete =
      std::visit([&](const auto& query) { return fill(root, read.keyspace, query); }, read.query);
  if (!complete && answers_.empty()) return {};
  return ReadReply{read.id, complete, {answers_}};
}

bool Queries::fill(const Root& root, Keyspace keyspace, const Get& get) {
  keys_.clear();
  for (Bytes rest = get.keys.bytes; !rest.empty();) keys_.add(keyspace, take_front<Bytes>(rest));
  reader_.prefetch(root, keys_);
  for (const Lookup& lookup : keys_.lookups()) {
    if (answers_.size() >= kFullReplyBytes) return false;
    const std::optional<Value> value = reader_.get(root, lookup);
    if (!value) return false;
    encode_onto(answers_, Found{value->version, value->bytes});
  }
  return true;
}

bool Queries::fill(const Root& root, Keyspace keyspace, const Scan& scan) {
  const TreeKey begin(keyspace, scan.begin);
  const TreeKey end =
      scan.end.empty() ? TreeKey({keyspace.value + 1}, {}) : TreeKey(keyspace, scan.end);
  const bool unbounded = scan.end.empty() && keyspace.value == UINT32_MAX;
  uint32_t rows_left = scan.limit;
  const auto add_row = [&](Bytes key, Value value) {
    encode_onto(answers_, Row{TreeKey::user_part(key), value.version, value.bytes});
    return --rows_left > 0 && answers_.size() < kFullReplyBytes;
  };
  return reader_.scan(root, begin.bytes(), unbounded ? Bytes() : end.bytes(), std::ref(add_row)) ==
         TreeReader::ScanEnd::kExhausted;
}

TreeReader::ScanEnd RowCursor::read(std::string& rows, size_t max_bytes) {
  const std::string begin = next_key_;
  return reader_->scan(root_, begin, {}, [&](Bytes key, Value value) {
    encode_onto(rows, Row{key, value.version, value.bytes});
    next_key_.assign(key).push_back('\0');
    return rows.size() < max_bytes;
  });
}

}  // namespace ikada::storage
