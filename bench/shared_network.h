#pragma once

#include <deque>
#include <vector>

#include "bench/network.h"

namespace ikada::bench {

// Clients that share one queue each way, although each has its own address. A burst is sorted out
// by client, and what they all send leaves together at the next wait().
class SharedNetwork : public Network {
 public:
  Port& add_port() final;
  std::span<const size_t> wait(Instant until) final;

 protected:
  SharedNetwork(size_t max_clients, size_t max_payload_bytes)
      : max_clients_(max_clients), max_payload_bytes_(max_payload_bytes) {}

  // Takes any number for `client`. The payload must last until the next receive_burst().
  void deliver(size_t client, const Datagram& datagram);

 private:
  class Endpoint final : public Port {
   public:
    Endpoint(SharedNetwork& network, size_t client) : network_(network), client_(client) {}

    size_t max_payload_bytes() const override { return network_.max_payload_bytes_; }
    std::span<const Datagram> receive() override;
    void send(Address to, Bytes payload) override { network_.send(client_, to, payload); }
    void flush() override {}
    uint64_t dropped() const override { return 0; }

    // Returns whether it is the first since the last receive().
    bool deliver(const Datagram& datagram);

   private:
    SharedNetwork& network_;
    size_t client_;
    bool unread_ = false;
    std::vector<Datagram> inbox_;
  };

  virtual void send(size_t client, Address to, Bytes payload) = 0;
  virtual void flush() = 0;

  // Calls deliver() for what has arrived.
  virtual void receive_burst() = 0;

  // Returns when something may have arrived, and by `until` at the latest.
  virtual void idle(Instant until) = 0;

  size_t max_clients_;
  size_t max_payload_bytes_;
  std::deque<Endpoint> endpoints_;
  std::vector<size_t> ready_;
};

}  // namespace ikada::bench
