#include "bench/shared_network.h"

#include <stdexcept>
#include <utility>

namespace ikada::bench {

std::span<const Datagram> SharedNetwork::Endpoint::receive() {
  if (!std::exchange(unread_, false)) return {};
  return inbox_;
}

bool SharedNetwork::Endpoint::deliver(const Datagram& datagram) {
  const bool first = !std::exchange(unread_, true);
  if (first) inbox_.clear();
  inbox_.push_back(datagram);
  return first;
}

Port& SharedNetwork::add_port() {
  if (endpoints_.size() == max_clients_) {
    throw std::runtime_error("there are addresses for only " + std::to_string(max_clients_) +
                             " clients; over DPDK, start from a lower port");
  }
  return endpoints_.emplace_back(*this, endpoints_.size());
}

std::span<const size_t> SharedNetwork::wait(Instant until) {
  ready_.clear();
  flush();
  receive_burst();
  if (!ready_.empty()) return ready_;
  const Instant since = Instant::clock::now();
  Instant now = since;
  for (; ready_.empty() && now < until; receive_burst()) {
    idle(until);
    now = Instant::clock::now();
  }
  note_wait(since, now);
  return ready_;
}

void SharedNetwork::deliver(size_t client, const Datagram& datagram) {
  if (client < endpoints_.size() && endpoints_[client].deliver(datagram)) ready_.push_back(client);
}

}  // namespace ikada::bench
