#pragma once

#include <set>

#include "sql/store/keys.h"
#include "sql/store/write_buffer.h"

namespace ikada::sql {

// The storage that a transaction has made. Nobody else can name it before the commit, so its keys
// go to the store in batches of their own, and need no guards. A marker, which the batches renew,
// tells the collector that the storage is not yet abandoned.
class Loads {
 public:
  Loads(Store& store, const Keys& keys) : store_(store), keys_(keys) {}
  Loads(const Loads&) = delete;
  ~Loads();  // abandons what was not published

  void adopt(StorageId id) { storages_.try_emplace(id); }
  bool owns(StorageId id) const { return storages_.contains(id); }

  void set(std::string key, Content content);
  const WriteBuffer& buffer() const { return buffer_; }
  void flush();
  // For storage that is written by other means than set().
  void mark(StorageId id);

  // These three concern what has been flushed.
  bool may_hold(Bytes key) const;
  Answers get(std::span<const std::string> keys);
  Page first_page(const KeySpan& span, uint32_t limit);

  // Keeps writers off a table, so that a scan of it can still hold at the commit. It only spares a
  // retry: the fence falls if no batch renews it.
  void fence(StorageId id);
  bool has_fenced(StorageId id) const { return fences_.contains(id); }

  // Adds what is left to do to the transaction's commit. Call published() if that succeeds.
  void add_to(Txn& commit) const;
  void published();
  // At most, apart from the buffer.
  size_t steps_at_commit() const { return 2 * storages_.size() + fences_.size(); }

 private:
  struct Storage {
    std::optional<Instant> marked_at;
    bool is_due = false;       // the next batch writes to it
    std::string greatest_key;  // of those flushed, which spares a sorted load all reads
    std::string greatest_buffered;
  };

  void read(Bytes key, absl::FunctionRef<void(ReadSnapshot&)> ask_from);

  Store& store_;
  const Keys& keys_;
  std::map<StorageId, Storage> storages_;
  std::set<StorageId> fences_;
  WriteBuffer buffer_;
};

}  // namespace ikada::sql
