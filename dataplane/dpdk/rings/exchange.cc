#include "dataplane/dpdk/rings/exchange.h"

#include <algorithm>

#include "dataplane/dpdk/numa.h"
#include "dataplane/dpdk/rings/line_port.h"

namespace ikada::dpdk {
namespace {

// A thread's incoming rings together hold about as much as a socket's buffer.
size_t ring_bytes(size_t workers) {
  return std::clamp(std::bit_floor(8 * kMiB / workers), 256 * kKiB, 4 * kMiB);
}

// Far from the workers' ports, so that no peer takes a guest for a worker of an earlier run.
uint16_t first_guest_port(uint16_t base_port) { return base_port < 0x8000 ? 0xc000 : 0x4000; }

}  // namespace

Exchange::Exchange(Workers workers) : workers_(std::move(workers)) {
  for (size_t worker = 0; worker < workers_.count; ++worker) {
    lines_.push_back(Line(workers_.address_of(worker)));
  }
  for (size_t reader = 0; reader < workers_.count; ++reader) {
    const std::optional<int> numa_node = numa_node_of(workers_.core_of(reader));
    for (Line& writer : lines_) connect(writer, lines_[reader], numa_node);
  }
}

std::unique_ptr<Port> Exchange::add_guest(size_t mtu) {
  IKADA_ASSERT(guests_ < kMaxGuests);
  const size_t number = guests_++;
  const Address base = workers_.base;
  Line guest({base.ip, static_cast<uint16_t>(first_guest_port(base.port) + number)});
  guest.carrier_port_ = workers_.address_of(number % workers_.count).port;
  guest.bell_ = std::make_shared<Bell>();
  for (size_t worker = 0; worker < workers_.count; ++worker) {
    IKADA_ASSERT(!lines_[worker].inboxes_.empty());
    const std::optional<int> numa_node = numa_node_of(workers_.core_of(worker));
    connect(guest, lines_[worker], numa_node);
    connect(lines_[worker], guest, numa_node);
  }
  return std::make_unique<LinePort>(std::move(guest), mtu);
}

void Exchange::connect(Line& from, Line& to, std::optional<int> numa_node) const {
  const auto ring = std::make_shared<ByteRing>(ring_bytes(workers_.count));
  if (numa_node) place_on(*numa_node, ring->memory());
  from.outboxes_.push_back({to.address_.port, ring, to.bell_});
  to.inboxes_.push_back(ring);
}

}  // namespace ikada::dpdk
