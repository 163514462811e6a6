#pragma once

#include <ikada/settings.h>

#include <vector>

#include "base/ring_queue.h"
#include "bench/client_clock.h"
#include "bench/network.h"
#include "client/core.h"
#include "protocol/link/sealed_port.h"

namespace ikada::bench {

// Many clients on one thread, each with its own address, sealed links and session. They are the
// client library without its lock. A turn costs only as much as the clients that have work.
class ClientPool final {
 public:
  // Each client can hold at least `depth` operations. Throws SettingsError.
  ClientPool(const ClientSettings& settings, const NetworkMaker& make_network, size_t count,
             size_t depth);

  size_t size() const { return clients_.size(); }
  client::Core& operator[](size_t client) { return clients_[client]->core; }

  // Has every client find the leader and open its session. Returns the first failure.
  Result connect();

  // Runs one request of the first client to its end. `start` must be able to queue it.
  Result await(const std::function<bool(client::Core&, Callback)>& start);

  // Has the next wait() send what was queued on `client` from outside its callbacks.
  void touch(size_t client);

  // Sleeps until some clients need a poll(), or `until` has come, and returns those clients.
  std::span<const size_t> wait(Instant until);
  void poll(size_t client);

  // Returns the real time, and moves the clients' own on.
  Instant read_clock();

  Duration waited() const { return network_->waited(); }

 private:
  struct Member {
    Member(Port& wire, const Clock& clock, const link::LinkOptions& link,
           const std::vector<Address>& nodes, const client::LaneOptions& lanes, uint64_t seed)
        : port(wire, clock, link), core(port, clock, nodes, lanes, seed) {}

    link::SealedPort port;
    client::Core core;
  };

  void turn();
  void note_deadline(size_t client);
  void add_overdue();

  ClientClock clock_{Instant::clock::now()};
  std::unique_ptr<Network> network_;
  std::vector<std::unique_ptr<Member>> clients_;
  RingQueue<size_t> touched_;
  std::vector<bool> is_touched_;
  std::vector<size_t> ready_;
  std::vector<Instant> deadlines_;
  Instant next_deadline_ = kNever;  // no client's is earlier
  Instant next_search_;             // for the overdue
  size_t last_overdue_ = 0;
};

}  // namespace ikada::bench
