#pragma once

#include <deque>
#include <vector>

#include "bench/network.h"
#include "dataplane/dpdk/ip/ip_stack.h"

namespace ikada::bench {

// Clients that share one DPDK host, each at a UDP port of its own. A burst is sorted out by port,
// and what they all send leaves together at the next wait().
class StackNetwork final : public Network {
 public:
  // `stack` listens on `ports`, and must outlive this. A thread that `spins` never sleeps.
  StackNetwork(dpdk::IpStack& stack, dpdk::PortRange ports, bool spins)
      : stack_(stack), ports_(ports), spins_(spins) {}

  Port& add_port() override;
  std::span<const size_t> wait(Instant until) override;

 private:
  class Endpoint final : public Port {
   public:
    Endpoint(dpdk::IpStack& stack, uint16_t udp_port) : stack_(stack), udp_port_(udp_port) {}

    size_t max_payload_bytes() const override { return stack_.max_payload_bytes(); }
    std::span<const Datagram> receive() override;
    void send(Address to, Bytes payload) override { stack_.send(udp_port_, to, payload); }
    void flush() override {}
    uint64_t dropped() const override { return 0; }

    // Returns whether it is the first since the last receive().
    bool deliver(const dpdk::Udp& udp);

   private:
    dpdk::IpStack& stack_;
    uint16_t udp_port_;
    bool unread_ = false;
    std::vector<Datagram> inbox_;
  };

  void sort_burst();

  dpdk::IpStack& stack_;
  dpdk::PortRange ports_;
  bool spins_;
  std::deque<Endpoint> endpoints_;
  std::vector<size_t> ready_;
};

}  // namespace ikada::bench
