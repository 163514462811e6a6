#include "protocol/write_set.h"

namespace ikada::protocol {
namespace {

// The memory of a larger set is given back, not kept for the next.
constexpr size_t kKeptEntries = 256;

}  // namespace

void WriteSet::set(Bytes key, std::optional<Bytes> value) {
  const auto copy = [&](Bytes bytes) { return Text(bytes, &memory_); };
  keys_.insert_or_assign(copy(key), value.transform(copy));
}

void WriteSet::erase_range(Bytes begin, Bytes end) {
  end = bounded(end);
  if (begin >= end) return;
  keys_.erase(keys_.lower_bound(begin), keys_.lower_bound(end));

  auto first = ranges_.upper_bound(begin);
  if (first != ranges_.begin() && std::prev(first)->second >= begin) --first;
  const auto past = ranges_.upper_bound(end);
  Text low(first == past ? begin : std::min<Bytes>(begin, first->first), &memory_);
  Text high(first == past ? end : std::max<Bytes>(end, std::prev(past)->second), &memory_);
  ranges_.emplace_hint(ranges_.erase(first, past), std::move(low), std::move(high));
}

void WriteSet::clear() {
  const bool large = keys_.size() + ranges_.size() > kKeptEntries;
  keys_.clear();
  ranges_.clear();
  if (large) memory_.release();
}

std::optional<std::optional<Bytes>> WriteSet::find(Bytes key) const {
  if (const auto staged = keys_.find(key); staged != keys_.end()) {
    return std::make_optional<std::optional<Bytes>>(staged->second);
  }
  const auto after = ranges_.upper_bound(key);
  if (after == ranges_.begin() || key >= std::prev(after)->second) return std::nullopt;
  return std::make_optional<std::optional<Bytes>>();
}

}  // namespace ikada::protocol
