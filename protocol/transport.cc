#include "protocol/transport.h"

#include "base/overloaded.h"

namespace ikada::protocol {

Transport::Transport(Port& port, const Clock& clock, uint64_t seed)
    : port_(port), clock_(clock), packer_(port), splitter_(packer_, seed), assembler_(packer_) {}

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
  bool sound = true;
  for (Decoder frames(datagram.payload); !frames.done();) {
    Frame frame;
    if (!frames.get(frame)) return false;
    // Shards share datagrams, so a message that is refused must not take the rest with it.
    sound &= handle(datagram, frame, receiver, now);
  }
  return sound;
}

bool Transport::handle(const Datagram& datagram, const Frame& frame, Receiver& receiver,
                       Instant now) {
  const Address from = datagram.from;
  const Authority sender = datagram.sender;
  bool well_formed = true;
  const auto deliver = [&](Bytes message) {
    well_formed = receiver.receive(from, sender, message, now);
  };
  std::visit(Overloaded{
                 [](const Padding&) {},
                 [&](const WholeMessage& whole) { deliver(whole.bytes); },
                 [&](const Pull& pull) { splitter_.handle(from, pull, now); },
                 [&](const Fragment& fragment) {
                   well_formed = Assembler::well_formed(fragment);
                   if (well_formed) assembler_.handle(from, sender, fragment, now, deliver);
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
