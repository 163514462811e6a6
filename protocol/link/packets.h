#pragma once

// The three datagrams of the sealed link. docs/link.md gives them to the byte.

#include <variant>

#include "protocol/link/keys.h"
#include "protocol/link/noise.h"
#include "protocol/link/wire_versions.h"

namespace ikada::link {

// Chosen by the side that answers the handshake, and used in both directions.
using LinkId = Id<struct LinkTag, uint32_t>;

using NoiseMessage = std::array<char, kNoiseBytes>;

// Proves for the price of one HMAC that a handshake packet was made with the key, so that a forged
// one never costs a Diffie-Hellman.
using Stamp = std::array<char, 16>;

// The first four bytes of a datagram: "IK", the handshake's version, and the kind.
enum class Kind : uint32_t { kHello = 0x01024b49, kWelcome = 0x02024b49, kData = 0x03024b49 };

struct Hello {
  Kind kind = Kind::kHello;
  LinkId doubted;  // the link that has gone silent, if there is one
  KeyId key;
  WireVersions versions;
  NoiseMessage noise{};
  Stamp stamp{};
};

struct Welcome {
  Kind kind = Kind::kWelcome;
  LinkId link;  // none if the two sides have no version in common
  WireVersions versions;
  NoiseMessage noise{};
  Stamp stamp{};
};

struct DataHeader {
  Kind kind = Kind::kData;
  LinkId link;
  uint64_t counter = 0;
};

struct Data {
  DataHeader header;
  Bytes sealed;  // ends with the tag
};

static_assert(sizeof(Hello) == 88 && sizeof(Welcome) == 80 && sizeof(DataHeader) == 16);
static_assert(sizeof(Welcome) <= sizeof(Hello), "a reply must not amplify");

constexpr size_t kOverheadBytes = sizeof(DataHeader) + kTagBytes;

using Packet = std::variant<Hello, Welcome, Data>;

// Checks the shape alone. A Data points into `datagram`.
[[nodiscard]] std::optional<Packet> parse_packet(Bytes datagram);

// What both sides must agree on for a handshake to succeed.
std::string prologue_of(ClusterId cluster, const Key& key, Address dialled);

Stamp stamp_of(const Hello& hello, const Key& key, Bytes prologue);
Stamp stamp_of(const Welcome& welcome, const Key& key, const Hello& answered);

// Whether a Hello or a Welcome bears the stamp that it should.
[[nodiscard]] bool stamp_holds(const auto& packet, const Key& key, const auto& context) {
  return equal_in_constant_time(bytes_of(packet.stamp), bytes_of(stamp_of(packet, key, context)));
}

}  // namespace ikada::link
