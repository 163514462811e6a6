#pragma once

#include "client/read_lane.h"
#include "client/write_lane.h"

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

  Snapshot new_snapshot() { return {random_.next() | 1}; }

  // Tells its replica once. If that is lost, the snapshot expires.
  void close(const Snapshot& snapshot);

  // Handles what has arrived and what is due, then flushes. Returns whether anything had arrived.
  bool poll();
  void flush();
  Instant deadline() const;

 private:
  bool receive(Address from, Authority sender, Bytes message, Instant now) override;

  // Inside poll() the time is already known, which spares each callback's new operation a reading.
  Instant now() const { return polled_at_ ? *polled_at_ : clock_.now(); }

  const Clock& clock_;
  std::optional<Instant> polled_at_;
  bool read_only_;
  Random random_;
  protocol::Transport transport_;
  Router router_;
  WriteLane writes_;
  ReadLane reads_;
};

}  // namespace ikada::client
