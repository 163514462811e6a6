#pragma once

#include "client/errands.h"
#include "client/scanner.h"
#include "client/shards.h"

namespace ikada::client {

// The whole client apart from its socket, so that the simulator can run it. One thread drives it.
// The operations follow the contract of Client's asynchronous calls.
class Core final : private protocol::Transport::Receiver {
 public:
  Core(Port& port, const Clock& clock, std::vector<Address> nodes, const LaneOptions& options,
       uint64_t seed);

  [[nodiscard]] bool write(const protocol::Operation& operation, Callback done);
  [[nodiscard]] bool commit(const Txn& txn, WriteOptions options, Callback done);
  [[nodiscard]] bool get(Bytes key, ReadOptions options, Callback done,
                         Snapshot* snapshot = nullptr);
  [[nodiscard]] bool scan(const protocol::Scan& scan, ReadOptions options, Callback done,
                          Snapshot* snapshot = nullptr);

  // One until a node has answered.
  size_t shard_count() const { return shards_.count(); }

  Snapshot new_snapshot() { return scanner_.new_snapshot(); }

  // Makes a new snapshot show the range at one moment, whichever shards it spans.
  [[nodiscard]] bool cut(const KeyRange& range, ReadOptions options, Callback done,
                         Snapshot& snapshot);

  void close(const Snapshot& snapshot);
  void close_unflushed(const Snapshot& snapshot) { shards_.unpin(snapshot); }

  // Starts an errand whose coroutine is `make(Errand&, Shards&)`.
  [[nodiscard]] bool run(Callback done, auto make) {
    return start(done, now(), [&](Errand& errand) { return make(errand, shards_); });
  }

  // Handles what has arrived and what is due, then flushes. Returns whether anything had arrived.
  bool poll();
  void flush();
  Instant deadline() const;

 private:
  bool receive(Address from, Authority sender, Bytes message, Instant now) override;

  // These take `done` only if they return true.
  bool write(const protocol::Operation& operation, Bytes placed, Callback& done);
  bool route(const protocol::Operation& operation, Bytes placed, Callback& done, Instant at);
  bool route(Bytes key, Source source, Callback& done, Instant at);
  bool route(const protocol::Scan& scan, Source source, Callback& done, Instant at);
  bool start(Callback& done, Instant at, auto make) {
    if (errands_.size() >= max_errands_ && !rerouting_) return false;
    return errands_.start(std::move(done), at, make), true;
  }
  void reroute();

  // Inside poll() the time is already known, which spares each callback's new operation a reading.
  Instant now() const { return polled_at_ ? *polled_at_ : clock_.now(); }

  const Clock& clock_;
  std::optional<Instant> polled_at_;
  bool read_only_;
  size_t max_errands_;
  bool rerouting_ = false;
  Random random_;
  protocol::Transport transport_;
  Shards shards_;
  Errands errands_;
  Scanner scanner_;
};

}  // namespace ikada::client
