#include "protocol/link/packets.h"

#include "base/codec.h"

namespace ikada::link {
namespace {

Stamp stamp(const Key& key, Bytes context, Bytes packet) {
  packet.remove_suffix(sizeof(Stamp));
  return load<Stamp>(hmac_sha256(key.stamp_key(), {context, packet}).bytes.data());
}

}  // namespace

std::optional<Packet> parse_packet(Bytes datagram) {
  if (datagram.size() < kOverheadBytes) return std::nullopt;
  const char* start = datagram.begin();
  const auto kind = load<Kind>(start);
  if (kind == Kind::kData)
    return Data{load<DataHeader>(start), datagram.substr(sizeof(DataHeader))};
  if (kind == Kind::kHello && datagram.size() == sizeof(Hello)) return load<Hello>(start);
  if (kind == Kind::kWelcome && datagram.size() == sizeof(Welcome)) return load<Welcome>(start);
  return std::nullopt;
}

std::string prologue_of(ClusterId cluster, const Key& key, Address dialled) {
  return encode(Tail{"ikada link 2"}, cluster, key.role(), key.id(), dialled);
}

Stamp stamp_of(const Hello& hello, const Key& key, Bytes prologue) {
  return stamp(key, prologue, bytes_of(hello));
}

Stamp stamp_of(const Welcome& welcome, const Key& key, const Hello& answered) {
  return stamp(key, bytes_of(answered.stamp), bytes_of(welcome));
}

}  // namespace ikada::link
