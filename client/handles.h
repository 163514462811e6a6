#pragma once

// What lies behind Cursor, ReadSnapshot and Transaction.

#include <ikada/client.h>

#include "client/connection.h"
#include "client/pager.h"

namespace ikada {
namespace client {

// Blocking reads from one snapshot, which it closes in the end. After a failure, all fail alike.
class SnapshotReader {
 public:
  // Unless there is a range to `cut` before the first read, each shard is pinned when first read.
  SnapshotReader(Connection& connection, ReadOptions options, std::optional<KeyRange> cut);
  SnapshotReader(const SnapshotReader&) = delete;
  SnapshotReader& operator=(const SnapshotReader&) = delete;
  ~SnapshotReader() { close(); }

  Result get(Bytes key);
  Result scan(const protocol::Scan& scan);

  // Reads fail from now on.
  void close();

  // ok() until a read has failed or it is closed.
  const Result& state() const { return state_; }
  const Snapshot& snapshot() const { return snapshot_; }

 private:
  Result read(auto start);

  Connection& connection_;
  ReadOptions options_;
  std::optional<KeyRange> to_cut_;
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

struct ReadSnapshot::Parts {
  Parts(client::Connection& to, ReadOptions read);
  Parts(const Parts&) = delete;
  ~Parts();

  client::Connection& connection;
  ReadOptions options;
  client::Snapshot snapshot;
};

struct Transaction::Parts {
  Parts(client::Connection& to, bool from_cut)
      : connection(to), reader(to, {}, from_cut ? std::optional(KeyRange{}) : std::nullopt) {}

  Result commit();

  // For a body that has thrown: drops its writes. Returns whether a read failed, or the reads were
  // not all true at once.
  bool abandon_if_misled();

  client::Connection& connection;
  client::SnapshotReader reader;
  client::Draft draft{reader.snapshot()};
  std::optional<Result> outcome;
};

}  // namespace ikada
