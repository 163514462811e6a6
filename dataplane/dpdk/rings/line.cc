#include "dataplane/dpdk/rings/line.h"

#include <algorithm>
#include <utility>

namespace ikada::dpdk {
namespace {

// What a record begins with. A datagram's payload follows.
struct Label {
  enum class Kind : uint8_t { kDatagram, kSighting, kSightingForSelf };

  uint32_t from_ip;
  uint32_t to_ip;
  uint16_t from_port;
  uint16_t to_port;
  Path path;
  Kind kind;
};

static_assert(sizeof(Label) + kMaxMtu <= ByteRing::kMaxRecordBytes);

}  // namespace

void Line::post(const Udp& udp) {
  const uint16_t port = udp.to.ip == address_.ip ? udp.to.port : carrier_port_;
  const auto outbox = std::ranges::find(outboxes_, port, &Outbox::port);
  const Label label{
      udp.from.ip,           udp.to.ip, udp.from.port, udp.to.port, {udp.last_hop, udp.device},
      Label::Kind::kDatagram};
  if (outbox == outboxes_.end() || !outbox->ring->push(bytes_of(label), udp.payload)) ++dropped_;
  posted_ = true;
}

void Line::post(const Sighting& sighting) {
  const Label label{
      .from_ip = sighting.ip,
      .path = sighting.path,
      .kind = sighting.for_self ? Label::Kind::kSightingForSelf : Label::Kind::kSighting};
  for (const Outbox& outbox : outboxes_) {
    if (outbox.bell || outbox.port == address_.port) continue;
    if (!outbox.ring->push(bytes_of(label), {})) ++dropped_;
    posted_ = true;
  }
}

bool Line::flush() {
  if (!std::exchange(posted_, false)) return false;
  bool any = false;
  for (const Outbox& outbox : outboxes_) {
    if (!outbox.ring->publish()) continue;
    if (outbox.bell) outbox.bell->ring();
    any = true;
  }
  return any;
}

const Line::Mail& Line::collect() {
  if (bell_) bell_->clear();
  mail_.datagrams.clear();
  mail_.sightings.clear();
  for (const std::shared_ptr<ByteRing>& inbox : inboxes_) {
    inbox->release();
    size_t taken = 0;
    for (std::optional<Bytes> record; taken < kBurst && (record = inbox->take()); ++taken) {
      open(*record);
    }
    // The rest of the ring has had its bell already.
    if (taken == kBurst && bell_) bell_->ring();
  }
  return mail_;
}

void Line::open(Bytes record) {
  const auto label = load<Label>(&record.front());
  if (label.kind == Label::Kind::kDatagram) {
    mail_.datagrams.push_back({.from = {label.from_ip, label.from_port},
                               .to = {label.to_ip, label.to_port},
                               .payload = record.substr(sizeof label),
                               .last_hop = label.path.mac,
                               .device = label.path.device});
  } else {
    mail_.sightings.push_back(
        {label.from_ip, label.path, label.kind == Label::Kind::kSightingForSelf});
  }
}

}  // namespace ikada::dpdk
