#pragma once

#include <ikada/settings.h>
#include <ikada/types.h>

#include <chrono>
#include <memory>

namespace ikada {

class Client;
class Port;

// The rows of a range, streamed from one snapshot. For one thread, and it must not outlive the
// Client or Transaction that made it.
class Cursor {
 public:
  Cursor(Cursor&&) noexcept;
  Cursor& operator=(Cursor&&) noexcept;
  ~Cursor();

  // The next row, valid until the next call. Null at the end, or after a failure.
  const KeyValue* next();

  // Once next() has returned null: ok() if that was the end. Its version is the snapshot's.
  const Result& result() const;

 private:
  friend class Client;
  friend class Transaction;
  struct Parts;
  explicit Cursor(std::unique_ptr<Parts> parts);

  std::unique_ptr<Parts> parts_;
};

// An interactive, strictly serializable transaction. It reads from one snapshot, taken at its first
// read, and sees its own writes, which nobody else sees until it commits. If a read fails, so does
// every later call. Each shard has a snapshot of its own, so reads from several are known to agree
// only once commit() has succeeded. For one thread, and it must not outlive its Client.
class Transaction {
 public:
  Transaction(Transaction&&) noexcept;
  Transaction& operator=(Transaction&&) noexcept;
  ~Transaction();  // rolls back

  Result get(std::string_view key);
  Cursor cursor(const KeyRange& range, ScanOptions options = {});

  void put(std::string_view key, std::string_view value);
  void del(std::string_view key);
  void del_range(const KeyRange& range);
  Result add(std::string_view key, int64_t amount);

  // kConflict, with nothing written, if anything that it read has changed since.
  Result commit();
  void rollback();

 private:
  friend class Client;
  struct Parts;
  explicit Transaction(std::unique_ptr<Parts> parts);

  std::unique_ptr<Parts> parts_;
};

// Asynchronous reads that see each shard as it was at the first of them. They follow the contract
// of Client's asynchronous calls, and fail with kConflict once the snapshot is gone. It must
// outlive its reads, and not its Client.
class ReadSnapshot {
 public:
  ReadSnapshot(ReadSnapshot&&) noexcept;
  ReadSnapshot& operator=(ReadSnapshot&&) noexcept;
  ~ReadSnapshot();  // the nodes hear of it with the Client's next flush

  [[nodiscard]] bool get(std::string_view key, Callback done);

  // One page. A last row with version 0 only says how far the scan has got.
  [[nodiscard]] bool scan(const KeyRange& range, ScanOptions options, Callback done);

 private:
  friend class Client;
  struct Parts;
  explicit ReadSnapshot(std::unique_ptr<Parts> parts);

  std::unique_ptr<Parts> parts_;
};

// A connection to one cluster, which any number of threads may share. Each operation takes effect
// at most once and ends by its timeout. One client's writes to a shard take effect in the order
// submitted, though they may overtake its unanswered transactions across shards. In a forked child
// it refuses every call.
class Client {
 public:
  // Sends nothing yet. Throws SettingsError.
  explicit Client(const ClientSettings& settings);

  // For threads inside a node, which may have no socket to reach the cluster by.
  Client(const ClientSettings& settings, std::unique_ptr<Port> wire);

  Client(Client&&) noexcept;
  Client& operator=(Client&&) noexcept;
  ~Client();

  // These block, and may not be called from a callback. While the queue is full they first wait for
  // room, for up to one timeout more.
  Result put(std::string_view key, std::string_view value, WriteOptions options = {});
  Result del(std::string_view key, WriteOptions options = {});
  Result add(std::string_view key, int64_t amount, WriteOptions options = {});
  Result commit(const Txn& txn, WriteOptions options = {});
  Result get(std::string_view key, ReadOptions options = {});

  // kConflict, with nothing written, unless the key had that value, or was absent.
  Result compare_and_swap(std::string_view key, std::string_view expected, std::string_view value,
                          WriteOptions options = {}) {
    return commit(Txn().if_value(key, expected).put(key, value), options);
  }
  Result put_if_absent(std::string_view key, std::string_view value, WriteOptions options = {}) {
    return commit(Txn().if_absent(key).put(key, value), options);
  }

  Cursor cursor(const KeyRange& range, ScanOptions options = {}, ReadOptions read = {});

  // One page of at most `limit` rows, as a consistent read of its own.
  Result scan(const KeyRange& range, uint32_t limit, ReadOptions options = {});

  Transaction begin();

  // Runs `body` in a transaction and commits that, unless `body` has ended it. After a conflict it
  // runs `body` again, until the client's timeout has passed. An exception from `body` rolls back,
  // and is passed on unless a read that failed, or is out of date, explains it.
  Result transact(const std::function<void(Transaction&)>& body);

  // These queue the operation, and a later poll() or blocking call, on any thread, calls `done`
  // once. An operation past a limit is refused by calling `done` at once. They return false, having
  // done nothing, while the client's queue is full: poll, then try again.
  [[nodiscard]] bool put(std::string_view key, std::string_view value, Callback done);
  [[nodiscard]] bool del(std::string_view key, Callback done);
  [[nodiscard]] bool add(std::string_view key, int64_t amount, Callback done);
  [[nodiscard]] bool commit(const Txn& txn, WriteOptions options, Callback done);
  [[nodiscard]] bool get(std::string_view key, ReadOptions options, Callback done);
  [[nodiscard]] bool scan(const KeyRange& range, uint32_t limit, ReadOptions options,
                          Callback done);

  ReadSnapshot snapshot(ReadOptions options = {});

  // Sends what is queued, waits up to `patience` for news, and runs the callbacks that are due.
  void poll(std::chrono::nanoseconds patience = {});

  // For an event loop: call flush() after queueing, and poll() when the descriptor is readable or
  // the deadline has come.
  void flush();
  int descriptor() const;
  std::chrono::steady_clock::time_point deadline() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace ikada
