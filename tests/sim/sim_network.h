#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/io/port.h"
#include "base/limits.h"
#include "base/random.h"
#include "tests/sim/timeline.h"

namespace ikada::sim {

struct Packet {
  Address from;
  Address to;
  std::string payload;
};

// How badly the network behaves. The doubles are chances for each packet.
struct Weather {
  Duration min_delay = 20us;
  Duration max_delay = 20us;
  double loss = 0;
  double duplication = 0;
  double long_delay = 0;  // of up to a second
  double replay = 0;      // of a packet from any time before
  double corruption = 0;
  size_t max_payload_bytes = SIZE_MAX;
  Duration time_per_byte{};  // for which a packet occupies the path between its two hosts
};

class SimPort;

class SimNetwork {
 public:
  SimNetwork(const Timeline& timeline, uint64_t seed) : timeline_(timeline), random_(seed) {}

  // Hosts are named by their IP address. A cut is one-way.
  void cut(uint32_t from, uint32_t to) { cuts_.emplace(from, to); }
  void heal() { cuts_.clear(); }

  void send(Packet packet);

  // Sends again a sample of all that was ever sent.
  void replay_history();

  Instant next_delivery() const { return in_flight_.empty() ? kNever : in_flight_.begin()->first; }
  void deliver_due();

  Weather weather;
  std::function<void(const Packet&)> on_send;

 private:
  friend class SimPort;

  void schedule(Packet packet);

  const Timeline& timeline_;
  Random random_;
  std::set<std::pair<uint32_t, uint32_t>> cuts_;
  std::map<std::pair<uint32_t, uint32_t>, Instant> occupied_until_;
  std::multimap<Instant, Packet> in_flight_;
  std::vector<Packet> history_;
  uint64_t sent_ = 0;
  std::map<Address, SimPort*> ports_;
};

class SimPort final : public Port {
 public:
  SimPort(SimNetwork& network, Address address, size_t mtu = kDefaultMtu);
  SimPort(const SimPort&) = delete;
  SimPort& operator=(const SimPort&) = delete;
  ~SimPort() override;

  size_t max_payload_bytes() const override { return mtu_ - kIpAndUdpHeaderBytes; }
  std::span<const Datagram> receive() override;
  void send(Address to, Bytes payload) override;
  void flush() override;
  uint64_t dropped() const override { return 0; }

  bool has_input() const { return !arrived_.empty(); }

 private:
  friend class SimNetwork;

  SimNetwork& network_;
  Address address_;
  size_t mtu_;
  std::vector<Packet> queued_;
  std::vector<Packet> arrived_;
  std::vector<Packet> received_;
  std::vector<Datagram> views_;
};

}  // namespace ikada::sim
