#pragma once

#include <functional>
#include <memory>
#include <span>

#include "base/io/port.h"
#include "base/time.h"

namespace ikada::bench {

// A port at an address of its own for each of many clients on one thread.
class Network {
 public:
  virtual ~Network() = default;

  // For the next client, counting from 0. Throws if there can be no more.
  virtual Port& add_port() = 0;

  // Returns the clients that have something to receive, waiting for one until `until` at most.
  // Each must receive before the next call.
  virtual std::span<const size_t> wait(Instant until) = 0;

  // How long wait() has had nothing to do, in all.
  Duration waited() const { return waited_; }

  // When wait() last left nothing behind.
  Instant caught_up_at() const { return caught_up_at_; }

 protected:
  void note_wait(Instant since, Instant until) {
    waited_ += until - since;
    caught_up_at_ = until;
  }

 private:
  Duration waited_{};
  Instant caught_up_at_;
};

using NetworkMaker = std::function<std::unique_ptr<Network>(size_t mtu)>;

// A UDP socket for each client.
std::unique_ptr<Network> make_socket_network(size_t mtu);

// One socket for all, on which each client has its own address out of 127.128.0.0/9. It reaches
// only nodes on loopback, and moves many clients' datagrams in one system call.
std::unique_ptr<Network> make_loopback_network(size_t mtu);

}  // namespace ikada::bench
