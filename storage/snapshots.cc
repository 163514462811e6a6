#include "storage/snapshots.h"

namespace ikada::storage {
namespace {

// A map node, two strings' headers and the allocator's own.
constexpr size_t kEntryOverheadBytes = 176;
constexpr size_t kMaxFreedPerTurn = 2048;

}  // namespace

bool Snapshots::open(uint64_t id, Keyspace keyspace, Version version, Instant now, bool in_doubt) {
  if (by_id_.contains(id)) return false;
  if (by_age_.size() == limits_.count) close(by_age_.front().id);
  by_id_.emplace(id, by_age_.insert(by_age_.end(), {id, keyspace, version,
                                                    now + limits_.idle_lifetime, in_doubt}));
  ++watchers_[keyspace.value];
  return true;
}

std::optional<Version> Snapshots::use(uint64_t id, Keyspace keyspace, Instant now) {
  const auto found = by_id_.find(id);
  if (found == by_id_.end() || found->second->keyspace != keyspace) return {};
  found->second->expires = now + limits_.idle_lifetime;
  return found->second->version;
}

void Snapshots::close(uint64_t id) {
  const auto found = by_id_.find(id);
  if (found == by_id_.end()) return;
  const uint32_t keyspace = found->second->keyspace.value;
  if (--watchers_[keyspace] == 0) watchers_.erase(keyspace);
  by_age_.erase(found->second);
  by_id_.erase(found);
}

void Snapshots::close_all() { *this = Snapshots(limits_); }

size_t Snapshots::cost_of(const History::value_type& entry) {
  return kEntryOverheadBytes + entry.first.first.size() + entry.second.bytes.size();
}

bool Snapshots::free_oldest() {
  if (in_order_kept_.empty()) return false;
  const History::iterator oldest = in_order_kept_.front();
  if (!by_age_.empty() && oldest->first.second > by_age_.front().version) return false;
  bytes_ -= cost_of(*oldest);
  history_.erase(oldest);
  in_order_kept_.pop_front();
  return true;
}

bool Snapshots::tidy(Instant now) {
  while (!by_age_.empty() && by_age_.front().expires <= now) close(by_age_.front().id);
  for (size_t freed = 0; freed < kMaxFreedPerTurn; ++freed) {
    if (!free_oldest()) return false;
  }
  return true;
}

void Snapshots::keep(Bytes key, Value old, Version replaced_by) {
  // No snapshot sees a value that is newer than them all. A new key is known by its version alone.
  if (!old.exists() || old.version > by_age_.back().version) return;
  const auto [entry, added] = history_.try_emplace({std::string(key), replaced_by},
                                                   Replaced{old.version, std::string(old.bytes)});
  if (!added) return;
  in_order_kept_.push_back(entry);
  bytes_ += cost_of(*entry);
  while (bytes_ > limits_.bytes) {
    if (!free_oldest()) close(by_age_.front().id);
  }
}

Value Snapshots::as_of(Bytes key, Value present, Version version) const {
  const auto first_later = history_.upper_bound(Probe(key, version));
  const bool replaced = first_later != history_.end() && first_later->first.first == key;
  const Value oldest =
      replaced ? Value{first_later->second.version, first_later->second.bytes} : present;
  return oldest.version <= version ? oldest : Value{};
}

std::optional<Bytes> Snapshots::first_in(const protocol::KeySpan& span) const {
  const auto first = span.first_in(history_, [](Bytes key) { return Probe(key, {}); });
  return first == history_.end() ? std::nullopt : std::optional<Bytes>(first->first.first);
}

}  // namespace ikada::storage
