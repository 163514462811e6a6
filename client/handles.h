#pragma once

// What lies behind Cursor and Transaction.

#include <ikada/client.h>

#include "client/connection.h"
#include "client/pager.h"

namespace ikada {
namespace client {

// Blocking reads from one snapshot, which it closes in the end. After a failure, all fail alike.
class SnapshotReader {
 public:
  SnapshotReader(Connection& connection, ReadOptions options);
  SnapshotReader(const SnapshotReader&) = delete;
  SnapshotReader& operator=(const SnapshotReader&) = delete;
  ~SnapshotReader() { close(); }

  Result get(Bytes key);
  Result scan(const protocol::Scan& scan);

  // Reads fail from now on.
  void close();

  // ok() until a read has failed or it is closed.
  const Result& state() const { return state_; }
  uint64_t version() const { return snapshot_.version.value_or(Version{}).value; }

 private:
  Result read(auto start);

  Connection& connection_;
  ReadOptions options_;
  Snapshot snapshot_;
  bool used_ = false;
  Result state_;
};

}  // namespace client

struct Cursor::Parts {
  std::unique_ptr<client::SnapshotReader> own_reader;  // none inside a Transaction
  client::SnapshotReader& reader;
  client::Pager pager;
  Result result;
};

struct Transaction::Parts {
  explicit Parts(client::Connection& to) : connection(to), reader(to, {}) {}

  client::Connection& connection;
  client::SnapshotReader reader;
  client::Draft draft;
  std::optional<Result> outcome;
};

}  // namespace ikada
