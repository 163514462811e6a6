#pragma once

#include <memory>
#include <vector>

#include "dataplane/dpdk/ip/frames.h"
#include "dataplane/dpdk/ip/neighbours.h"
#include "dataplane/dpdk/rings/bell.h"
#include "dataplane/dpdk/rings/byte_ring.h"

namespace ikada::dpdk {

// One thread's rings to and from the other threads of its node, each of which has a UDP port of
// the node's address. An Exchange makes it. What finds no ring, or a full one, is lost.
class Line {
 public:
  // The most that collect() takes from one ring.
  static constexpr size_t kBurst = Nic::kBurst;

  struct Mail {
    std::vector<Udp> datagrams;
    std::vector<Sighting> sightings;
  };

  Line(Line&&) = default;
  Line& operator=(Line&&) = default;

  Address address() const { return address_; }

  // Copies `udp` to the thread that has its port or, if a guest sends it to another host, to the
  // worker that carries that guest's traffic.
  void post(const Udp& udp);

  // To all the other workers.
  void post(const Sighting& sighting);

  // Hands over what was posted. Returns whether there was anything.
  bool flush();

  // A burst of what has arrived. It stays valid until the next call.
  const Mail& collect();

  // As in Port. Only a guest's line has a descriptor, since workers poll.
  int descriptor() const { return bell_ ? bell_->descriptor() : -1; }
  uint64_t dropped() const { return dropped_; }

 private:
  friend class Exchange;

  struct Outbox {
    uint16_t port;
    std::shared_ptr<ByteRing> ring;
    std::shared_ptr<Bell> bell;
  };

  explicit Line(Address address) : address_(address) {}

  void open(Bytes record);

  Address address_;
  uint16_t carrier_port_ = 0;
  std::shared_ptr<Bell> bell_;
  std::vector<Outbox> outboxes_;
  std::vector<std::shared_ptr<ByteRing>> inboxes_;
  Mail mail_;
  bool posted_ = false;
  uint64_t dropped_ = 0;
};

}  // namespace ikada::dpdk
