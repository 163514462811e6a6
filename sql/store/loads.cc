#include "sql/store/loads.h"

namespace ikada::sql {
namespace {

constexpr size_t kFlushBytes = 512 * kKiB;
// Of a marker whose own storage gets no writes. Far less than the collector's patience.
constexpr Duration kRenewalInterval = 10s;

[[noreturn]] void collected() {
  serialization_failure("what the transaction had loaded was taken for abandoned");
}

}  // namespace

// The guards keep this from killing what a commit with an unknown outcome did publish.
Loads::~Loads() {
  for (const auto& [id, storage] : storages_) {
    const std::string marker = keys_.marker(id);
    if (storage.marked_at) store_.apply_later(Txn().if_value(marker, kLoading).put(marker, kDead));
  }
  for (const StorageId id : fences_) store_.apply_later(Txn().del(keys_.fence(id)));
}

void Loads::set(std::string key, Content content) {
  Storage& storage = storages_.at(keys_.id_in(key));
  storage.is_due = true;
  if (key > storage.greatest_buffered) storage.greatest_buffered = key;
  buffer_.set(std::move(key), std::move(content));
  if (buffer_.bytes() >= kFlushBytes) flush();
}

void Loads::mark(StorageId id) {
  Storage& storage = storages_.at(id);
  if (storage.marked_at) return;
  storage.is_due = true;
  flush();
}

void Loads::flush() {
  const Instant now = Instant::clock::now();
  Txn batch = keys_.while_alive();
  for (auto& [id, storage] : storages_) {
    const bool is_old = storage.marked_at && now - *storage.marked_at >= kRenewalInterval;
    if (!std::exchange(storage.is_due, false) && !is_old) continue;
    if (storage.marked_at) batch.if_value(keys_.marker(id), kLoading);
    batch.put(keys_.marker(id), kLoading);
    storage.marked_at = now;
    storage.greatest_key = storage.greatest_buffered;
  }
  for (const StorageId id : fences_) batch.put(keys_.fence(id), kFenced);
  buffer_.add_to(batch);
  buffer_ = {};
  if (!store_.apply(batch).ok()) collected();
}

bool Loads::may_hold(Bytes key) const { return key <= storages_.at(keys_.id_in(key)).greatest_key; }

void Loads::read(Bytes key, absl::FunctionRef<void(ReadSnapshot&)> ask_from) {
  Result marker;
  store_.read_once({}, [&](ReadSnapshot& snapshot) {
    store_.ask(snapshot, keys_.marker(keys_.id_in(key)), marker);
    ask_from(snapshot);
  });
  if (marker.value != kLoading) collected();
}

Answers Loads::get(std::span<const std::string> keys) {
  Answers answers;
  read(keys.front(), [&](ReadSnapshot& snapshot) { store_.ask(snapshot, keys, answers); });
  return answers;
}

Page Loads::first_page(const KeySpan& span, uint32_t limit) {
  Result answer;
  if (may_hold(span.begin))
    read(span.begin, [&](ReadSnapshot& snapshot) { store_.ask(snapshot, span, limit, answer); });
  return page_of(std::move(answer), span);
}

void Loads::fence(StorageId id) {
  fences_.insert(id);
  flush();
}

void Loads::add_to(Txn& commit) const {
  buffer_.add_to(commit);
  for (const auto& [id, storage] : storages_) {
    if (storage.marked_at) commit.if_value(keys_.marker(id), kLoading).del(keys_.marker(id));
  }
  for (const StorageId id : fences_) commit.del(keys_.fence(id));
}

void Loads::published() {
  storages_.clear();
  fences_.clear();
}

}  // namespace ikada::sql
