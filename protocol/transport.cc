#include "protocol/transport.h"

#include "base/overloaded.h"

namespace ikada::protocol {

Transport::Transport(Port& port, const Clock& clock, ClusterId cluster, uint64_t seed)
    : port_(port),
      clock_(clock),
      cluster_(cluster),
      packer_(port, cluster),
      splitter_(packer_, seed),
      assembler_(packer_) {}

// Writes a WholeMessage frame's tag and length, so that the message can be encoded in place.
char* Transport::reserve_whole(Address to, size_t size) {
  constexpr auto kTag = static_cast<uint8_t>(Frame(WholeMessage{}).index());
  const Varint length{size};
  return encode_at(packer_.reserve(to, encoded_size(kTag, length) + size), kTag, length);
}

bool Transport::poll(Receiver& receiver) {
  const std::span<const Datagram> burst = port_.receive();
  // Read after the burst, so that no message is handled at a time before it was sent.
  const Instant now = clock_.now();
  for (const Datagram& datagram : burst) {
    if (!unpack(datagram, receiver, now)) ++dropped_;
  }
  splitter_.tick(now);
  assembler_.tick(now);
  return !burst.empty();
}

bool Transport::unpack(const Datagram& datagram, Receiver& receiver, Instant now) {
  const Bytes payload = datagram.payload;
  if (payload.size() <= sizeof(DatagramHeader) || !checksum_holds(payload)) return false;
  const auto header = load<DatagramHeader>(payload.begin());
  if (header.magic != kMagic || header.version != kWireVersion || header.cluster != cluster_) {
    return false;
  }
  for (Decoder frames(payload.substr(sizeof header)); !frames.done();) {
    Frame frame;
    if (!frames.get(frame) || !handle(datagram.from, frame, receiver, now)) return false;
  }
  return true;
}

bool Transport::handle(Address from, const Frame& frame, Receiver& receiver, Instant now) {
  bool well_formed = true;
  const auto deliver = [&](Bytes message) { well_formed = receiver.receive(from, message, now); };
  std::visit(Overloaded{
                 [](const Padding&) {},
                 [&](const WholeMessage& whole) { deliver(whole.bytes); },
                 [&](const Pull& pull) { splitter_.handle(from, pull, now); },
                 [&](const Fragment& fragment) {
                   well_formed = Assembler::well_formed(fragment);
                   if (well_formed) assembler_.handle(from, fragment, now, deliver);
                 },
             },
             frame);
  return well_formed;
}

void Transport::flush() {
  packer_.close();
  port_.flush();
}

}  // namespace ikada::protocol
