#pragma once

#include "base/io/clock.h"
#include "base/limits.h"
#include "protocol/link/address_table.h"
#include "protocol/link/lobby.h"
#include "protocol/link/route.h"

namespace ikada::link {

// An upper bound on the memory that a node spends on one client's link.
constexpr size_t kClientLinkBytes = 4 * kKiB;

struct LinkOptions {
  ClusterId cluster;
  Keyring keys;
  Authority role = Authority::kPeer;  // whose key to dial with. Only a peer answers handshakes
  Address self;                       // where a peer is dialled
  size_t max_clients = 16'384;
  Entropy entropy = system_entropy;
  CipherMaker cipher = openssl_cipher;
  WireVersions versions = kWireVersions;

  // Whether a node is expected at an address. Nothing else is dialled, and what is sent to such an
  // address never goes to a client.
  std::function<bool(Address)> is_node = [](Address) { return true; };

  // Asked before each burst, and told whether a Hello has had to be repeated since it was last
  // asked. It returns the keys that are to replace `keys`, if there are any.
  std::function<std::optional<Keyring>(bool unanswered)> new_keys;

  // Told, in words for people, of a node that was dialled and speaks none of `versions`.
  std::function<void(const std::string&)> on_mismatch = [](const std::string&) {};
};

// Totals of one direction on the wire, without the headers of UDP and below.
struct Traffic {
  uint64_t datagrams = 0;
  uint64_t bytes = 0;
};

// A Port whose datagrams are encrypted, are delivered at most once, and carry their sender's
// authority. It shakes hands as it needs to, inside send() and receive(). See docs/link.md.
class SealedPort final : public Port {
 public:
  SealedPort(Port& wire, const Clock& clock, LinkOptions options);

  size_t max_payload_bytes() const override { return wire_.max_payload_bytes() - kOverheadBytes; }
  std::span<const Datagram> receive() override;
  void send(Address to, Bytes payload) override;
  void flush() override { wire_.flush(); }
  int descriptor() const override { return wire_.descriptor(); }
  uint64_t dropped() const override { return dropped_ + wire_.dropped(); }

  const Traffic& incoming() const { return incoming_; }
  const Traffic& outgoing() const { return outgoing_; }

  // The version in which to write to `to`, while there is a link with it.
  std::optional<WireVersion> version_with(Address to);

 private:
  void send_to_node(Address to, Bytes payload);
  void dial(Address to, Route& route, LinkId doubted, Instant now);
  void emit(Address to, Bytes packet);
  void seal(Address to, Link& link, Bytes payload);
  void release(Address to, Route& route, Instant now);

  // Each returns false for a packet that is dropped.
  bool handle(Address from, const Hello& hello, Instant now);
  bool handle(Address from, const Welcome& welcome, Instant now);
  bool handle(Address from, const Data& data, Instant now);
  bool admit(Address from, const Data& data, Instant now);
  bool deliver(Address from, Authority sender, Bytes payload);

  Link* find_link(Address address, LinkId id);
  void replace_keys(Keyring keys);

  Port& wire_;
  const Clock& clock_;
  LinkOptions options_;

  // Clients and peers share no table and no budget, so clients can crowd out only each other.
  AddressTable<Route> nodes_;
  AddressTable<std::unique_ptr<Link>> clients_;
  Lobby peer_lobby_;
  Lobby client_lobby_;

  std::vector<char> sealed_;
  std::vector<char> opened_;  // the payloads of one burst
  char* next_opened_ = nullptr;
  std::vector<Datagram> received_;
  bool replied_ = false;  // in this burst
  bool unanswered_ = false;
  uint64_t dropped_ = 0;
  Traffic incoming_;
  Traffic outgoing_;
};

}  // namespace ikada::link
