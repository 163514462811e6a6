#include "sql/store/loads.h"

namespace ikada::sql {
namespace {

constexpr size_t kFlushBytes = 512 * kKiB;

[[noreturn]] void collected() {
  serialization_failure("what the transaction had loaded was taken for abandoned");
}

}  // namespace

// The guards keep this from killing what a commit with an unknown outcome did publish.
Loads::~Loads() {
  for (const auto& [id, storage] : storages_) {
    const std::string marker = keys_.marker(id);
    if (storage.marked) store_.apply_later(Txn().if_value(marker, kLoading).put(marker, kDead));
  }
  for (const StorageId id : fences_) store_.apply_later(Txn().del(keys_.fence(id)));
}

void Loads::set(std::string key, Content content) {
  std::string& greatest = storages_.at(keys_.id_in(key)).greatest_buffered;
  if (key > greatest) greatest = key;
  buffer_.set(std::move(key), std::move(content));
  if (buffer_.bytes() >= kFlushBytes) flush();
}

void Loads::guard_markers(Txn& txn) const {
  for (const auto& [id, storage] : storages_) {
    if (storage.marked) txn.if_value(keys_.marker(id), kLoading);
  }
}

void Loads::flush() {
  Txn batch = keys_.while_alive();
  guard_markers(batch);
  for (auto& [id, storage] : storages_) {
    batch.put(keys_.marker(id), kLoading);
    storage.marked = true;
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

Page Loads::next_page(KeySpan& rest, uint32_t limit) {
  Result answer;
  if (may_hold(rest.begin))
    read(rest.begin, [&](ReadSnapshot& snapshot) { store_.ask(snapshot, rest, limit, answer); });
  return take_page(std::move(answer), rest);
}

void Loads::fence(StorageId id) {
  fences_.insert(id);
  flush();
}

void Loads::add_to(Txn& commit) const {
  guard_markers(commit);
  buffer_.add_to(commit);
  for (const auto& [id, storage] : storages_) {
    if (storage.marked) commit.del(keys_.marker(id));
  }
  for (const StorageId id : fences_) commit.del(keys_.fence(id));
}

void Loads::published() {
  storages_.clear();
  fences_.clear();
}

}  // namespace ikada::sql
