#include "tests/sim/sim_network.h"

#include "base/assert.h"

namespace ikada::sim {
namespace {

constexpr size_t kHistoryPackets = 512;
constexpr size_t kReceiveQueuePackets = 512;

}  // namespace

void SimNetwork::send(Packet packet) {
  if (on_send) on_send(packet);
  // Every packet has the same chance of being in the history, however old.
  if (const uint64_t slot = random_.below(++sent_); history_.size() < kHistoryPackets) {
    history_.push_back(packet);
  } else if (slot < kHistoryPackets) {
    history_[slot] = packet;
  }
  if (random_.chance(weather.replay)) schedule(history_[random_.below(history_.size())]);
  if (random_.chance(weather.duplication)) schedule(packet);
  if (random_.chance(weather.corruption)) packet.payload[random_.below(packet.payload.size())] ^= 4;
  if (!random_.chance(weather.loss)) schedule(std::move(packet));
}

void SimNetwork::replay_history() {
  for (const Packet& packet : history_) schedule(packet);
}

void SimNetwork::schedule(Packet packet) {
  if (packet.payload.size() > weather.max_payload_bytes) return;
  const Duration longest = random_.chance(weather.long_delay) ? 1s : weather.max_delay;
  Instant leaves = timeline_.now();
  if (weather.time_per_byte > 0ns) {
    Instant& occupied = occupied_until_[{packet.from.ip, packet.to.ip}];
    leaves = occupied = std::max(occupied, leaves) + weather.time_per_byte * packet.payload.size();
  }
  in_flight_.emplace(leaves + random_.between(weather.min_delay, longest), std::move(packet));
}

void SimNetwork::deliver_due() {
  while (next_delivery() <= timeline_.now()) {
    Packet packet = std::move(in_flight_.extract(in_flight_.begin()).mapped());
    const auto port = ports_.find(packet.to);
    if (port == ports_.end() || cuts_.contains({packet.from.ip, packet.to.ip})) continue;
    std::vector<Packet>& queue = port->second->arrived_;
    if (queue.size() < kReceiveQueuePackets) queue.push_back(std::move(packet));
  }
}

SimPort::SimPort(SimNetwork& network, Address address, size_t mtu)
    : network_(network), address_(address), mtu_(mtu) {
  const bool unused = network_.ports_.emplace(address, this).second;
  IKADA_ASSERT(unused);
}

SimPort::~SimPort() { network_.ports_.erase(address_); }

std::span<const Datagram> SimPort::receive() {
  received_ = std::exchange(arrived_, {});
  views_.clear();
  for (const Packet& packet : received_) views_.push_back({packet.from, packet.payload});
  return views_;
}

void SimPort::send(Address to, Bytes payload) {
  IKADA_ASSERT(payload.size() <= max_payload_bytes());
  queued_.push_back({address_, to, std::string(payload)});
}

void SimPort::flush() {
  for (Packet& packet : queued_) network_.send(std::move(packet));
  queued_.clear();
}

}  // namespace ikada::sim
