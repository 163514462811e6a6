#pragma once

#include <algorithm>
#include <map>

#include "sql/store/store.h"

namespace ikada::sql {

// A key's value, or nothing if it has none.
using Content = std::optional<std::string>;

// Writes that have not gone to the store yet.
class WriteBuffer {
 public:
  void set(std::string key, Content content) {
    const auto [entry, added] = writes_.try_emplace(std::move(key));
    if (added) bytes_ += entry->first.size() + kBytesPerStep;
    bytes_ += size_of(content) - size_of(entry->second);
    entry->second = std::move(content);
  }

  // Null if the key is untouched.
  const Content* find(Bytes key) const {
    const auto entry = writes_.find(key);
    return entry == writes_.end() ? nullptr : &entry->second;
  }

  // As much of the front of the span as holds no more than `limit` of these writes.
  KeySpan front_of(KeySpan span, size_t limit) const {
    const auto first = writes_.lower_bound(span.begin);
    const auto last = writes_.lower_bound(span.end);
    if (span.reverse) {
      const auto cut = std::ranges::prev(last, static_cast<ptrdiff_t>(limit), first);
      if (cut != first) span.begin = cut->first;
    } else if (const auto cut = std::ranges::next(first, static_cast<ptrdiff_t>(limit), last);
               cut != last) {
      span.end = cut->first;
    }
    return span;
  }

  // Makes the page what it will be once these writes have taken effect.
  void lay_over(Page& page, bool reverse) const {
    const auto first = writes_.lower_bound(page.range.begin);
    const auto last = writes_.lower_bound(page.range.end);
    if (first == last) return;
    std::erase_if(page.rows, [&](const KeyValue& row) { return writes_.contains(row.key); });
    for (auto entry = first; entry != last; ++entry) {
      if (entry->second) page.rows.push_back({entry->first, *entry->second});
    }
    std::sort(page.rows.begin(), page.rows.end(), [&](const KeyValue& one, const KeyValue& other) {
      return reverse ? one.key > other.key : one.key < other.key;
    });
  }

  void add_to(Txn& txn) const {
    for (const auto& [key, content] : writes_) content ? txn.put(key, *content) : txn.del(key);
  }

  size_t size() const { return writes_.size(); }
  size_t bytes() const { return bytes_; }

 private:
  static constexpr size_t kBytesPerStep = 8;

  static size_t size_of(const Content& content) { return content ? content->size() : 0; }

  std::map<std::string, Content, std::less<>> writes_;
  size_t bytes_ = 0;
};

}  // namespace ikada::sql
