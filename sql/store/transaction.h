#pragma once

#include <unordered_map>

#include "sql/store/counter.h"
#include "sql/store/loads.h"
#include "sql/store/reader.h"
#include "sql/store/row_locks.h"

namespace ikada::sql {

// What the transactions of one Engine share of one database.
struct Partition {
  explicit Partition(DatabaseId id) : keys(id) {}

  Keys keys;
  Counter ids{keys, keys.counter(), 256};  // for storage, and for rows that have no primary key
  LockQueues locks;
};

// A serializable transaction over the keys of one database. It sees its own writes, and commits
// them as one entry, guarded by all that it read. Destroying it rolls it back.
class Transaction {
 public:
  using PageVisitor = absl::FunctionRef<bool(std::span<const KeyValue>)>;
  using FirstPages =
      std::map<std::pair<std::string, std::string>, Page>;  // by the ends of the span

  Transaction(Store& store, Partition& partition, ReadOptions options);

  Content get(const std::string& key);

  // Fetches the keys in one round trip, for the calls of get() that follow. It keeps a few MiB.
  void prefetch(std::vector<std::string> keys);

  // Call before get() for a row that is about to be written, and not during a scan.
  void claim(const std::string& key);

  // `span` lies within one storage. Pages grow from `first_page` keys, until `visit` returns false.
  bool scan(KeySpan span, uint32_t first_page, PageVisitor visit);
  // Begins many scans in one round trip. It may leave some out.
  FirstPages first_pages(std::vector<KeySpan> spans, uint32_t limit);

  void set(std::string key, Content content);
  // Throws an Error now if it could never write that many keys there.
  void expect_writes(StorageId id, size_t keys) const;

  // The commit fails while another transaction has fenced that table.
  void respect_fence(StorageId id) { written_tables_.insert(id); }

  // Fences a table, and moves the reads on to a moment when that has taken effect.
  void fence(StorageId id);

  // What is written there does not count towards the limits of the transaction.
  StorageId create_storage();

  // Leaves it to the collector, from the commit on.
  void discard_storage(StorageId id) { set(keys().marker(id), std::string(kDead)); }

  int64_t new_id() { return partition_.ids.next(store_); }
  Counter open_sequence(StorageId id);

  void commit();

  const Keys& keys() const { return partition_.keys; }
  Store& store() { return store_; }
  Reader& reader() { return reader_; }

 private:
  bool is_load(Bytes key) const { return keys().is_data(key) && loads_.owns(keys().id_in(key)); }
  const Content* find_known(const std::string& key) const;
  void remember(std::string key, Result answer);

  Store& store_;
  Partition& partition_;
  Reader reader_;
  Loads loads_;
  RowLocks locks_;
  WriteBuffer writes_;
  std::set<StorageId> written_tables_;
  std::unordered_map<std::string, Content> fetched_;
  size_t fetched_bytes_ = 0;
};

}  // namespace ikada::sql
