#include "bench/stack_network.h"

#include <stdexcept>
#include <thread>
#include <utility>

namespace ikada::bench {
namespace {

// No device wakes a sleeper, so one that shares its core looks again this often.
constexpr Duration kNap = 20us;

}  // namespace

std::span<const Datagram> StackNetwork::Endpoint::receive() {
  if (!std::exchange(unread_, false)) return {};
  return inbox_;
}

bool StackNetwork::Endpoint::deliver(const dpdk::Udp& udp) {
  const bool first = !std::exchange(unread_, true);
  if (first) inbox_.clear();
  inbox_.push_back({udp.from, udp.payload});
  return first;
}

Port& StackNetwork::add_port() {
  const size_t udp_port = ports_.first + endpoints_.size();
  if (udp_port > ports_.last) {
    throw std::runtime_error("each client takes a UDP port, and from " +
                             std::to_string(ports_.first) + " on there are only " +
                             std::to_string(endpoints_.size()));
  }
  return endpoints_.emplace_back(stack_, static_cast<uint16_t>(udp_port));
}

std::span<const size_t> StackNetwork::wait(Instant until) {
  ready_.clear();
  stack_.flush();
  for (sort_burst(); ready_.empty(); sort_burst()) {
    const Instant now = Instant::clock::now();
    if (now >= until) break;
    if (!spins_) std::this_thread::sleep_for(std::min(kNap, until - now));
  }
  return ready_;
}

void StackNetwork::sort_burst() {
  for (const dpdk::Udp& udp : stack_.receive()) {
    const size_t client = udp.to.port - ports_.first;
    if (client < endpoints_.size() && endpoints_[client].deliver(udp)) ready_.push_back(client);
  }
}

}  // namespace ikada::bench
