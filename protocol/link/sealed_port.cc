#include "protocol/link/sealed_port.h"

#include <utility>

namespace ikada::link {
namespace {

constexpr size_t kMaxRoutes = kMaxNodes * kMaxShards;  // a node has at most a worker a shard
constexpr size_t kLobbySeats = 4096;
constexpr Duration kPeerPace = 1ms;
constexpr Duration kClientPace = 250us;

// A vote request or an operator's order may be the first word in a long time, and is not soon
// repeated, so it must not be lost to a restart. Clients repeat themselves at once.
Duration max_quiet(Authority role) {
  return role == Authority::kPeer || role == Authority::kAdmin ? 100ms : Duration::max();
}

}  // namespace

SealedPort::SealedPort(Port& wire, const Clock& clock, LinkOptions options)
    : wire_(wire),
      clock_(clock),
      options_(std::move(options)),
      nodes_(kMaxRoutes),
      clients_(options_.max_clients),
      peer_lobby_(kLobbySeats, kPeerPace, options_.cipher, options_.versions),
      client_lobby_(kLobbySeats, kClientPace, options_.cipher, options_.versions),
      sealed_(wire.max_payload_bytes()) {
  IKADA_ASSERT(key_in_use(options_.keys, options_.role) != nullptr);
}

void SealedPort::send(Address to, Bytes payload) {
  IKADA_ASSERT(!payload.empty() && payload.size() <= max_payload_bytes());
  if (nodes_.find(to) != nullptr || options_.is_node(to)) {
    send_to_node(to, payload);
  } else if (const auto* client = clients_.find(to)) {
    seal(to, **client, payload);
  } else {
    ++dropped_;
  }
}

// A doubted link is still used, since silence more often means a slow node than a restarted one.
void SealedPort::send_to_node(Address to, Bytes payload) {
  const Instant now = clock_.now();
  Route& route = nodes_.use(to);
  Link* link = route.link();
  if (link != nullptr) seal(to, *link, payload);
  const bool doubted = route.note_send(now, max_quiet(options_.role));
  if (doubted) route.hold(payload, now);
  if (link == nullptr || link->worn()) {
    dial(to, route, {}, now);
  } else if (doubted) {
    dial(to, route, link->id(), now);
  }
}

void SealedPort::dial(Address to, Route& route, LinkId doubted, Instant now) {
  if (!route.take_turn_to_dial(now)) return;
  if (route.dial && route.dial->hello().doubted == doubted) {
    unanswered_ = true;
  } else {
    const Key& key = *key_in_use(options_.keys, options_.role);
    route.dial.emplace(prologue_of(options_.cluster, key, to), key, doubted, options_.versions,
                       options_.entropy());
  }
  emit(to, bytes_of(route.dial->hello()));
}

void SealedPort::emit(Address to, Bytes packet) {
  ++outgoing_.datagrams;
  outgoing_.bytes += packet.size();
  wire_.send(to, packet);
}

void SealedPort::seal(Address to, Link& link, Bytes payload) {
  emit(to, link.seal(payload, sealed_.data()));
}

void SealedPort::release(Address to, Route& route, Instant now) {
  route.release(now, [&](Bytes payload) { seal(to, *route.link(), payload); });
  replied_ = true;
}

std::span<const Datagram> SealedPort::receive() {
  if (options_.new_keys) {
    auto keys = options_.new_keys(std::exchange(unanswered_, false));
    if (keys && *keys != options_.keys) replace_keys(*std::move(keys));
  }
  received_.clear();
  const std::span<const Datagram> burst = wire_.receive();
  if (burst.empty()) return {};

  size_t burst_bytes = 0;
  for (const Datagram& datagram : burst) burst_bytes += datagram.payload.size();
  incoming_.datagrams += burst.size();
  incoming_.bytes += burst_bytes;
  if (opened_.size() < burst_bytes) opened_.resize(burst_bytes);
  next_opened_ = opened_.data();

  const Instant now = clock_.now();
  for (const Datagram& datagram : burst) {
    const std::optional<Packet> packet = parse_packet(datagram.payload);
    const auto take = [&](const auto& any) { return handle(datagram.from, any, now); };
    if (!packet || !std::visit(take, *packet)) ++dropped_;
  }
  // The caller does not know of these, and might sleep without flushing.
  if (std::exchange(replied_, false)) wire_.flush();
  return received_;
}

bool SealedPort::handle(Address from, const Hello& hello, Instant now) {
  const Key* key = find_key(options_.keys, hello.key);
  if (options_.role != Authority::kPeer || key == nullptr) return false;
  const std::string prologue = prologue_of(options_.cluster, *key, options_.self);
  if (!stamp_holds(hello, *key, prologue)) return false;

  if (Link* sound = find_link(from, hello.doubted)) {
    seal(from, *sound, {});
  } else if (!agree(options_.versions, hello.versions)) {
    Welcome refusal{.versions = options_.versions};
    refusal.stamp = stamp_of(refusal, *key, hello);
    emit(from, bytes_of(refusal));
  } else {
    Lobby& lobby = key->role() == Authority::kPeer ? peer_lobby_ : client_lobby_;
    const Welcome* welcome = lobby.greet(hello, *key, prologue, options_.entropy, now);
    if (welcome == nullptr) return false;
    emit(from, bytes_of(*welcome));
  }
  replied_ = true;
  return true;
}

bool SealedPort::handle(Address from, const Welcome& welcome, Instant now) {
  Route* route = nodes_.find(from);
  if (route == nullptr || !route->dial) return false;
  if (route->dial->newly_turned_away_by(welcome)) {
    options_.on_mismatch("the node at " + to_string(from) + " speaks " + welcome.versions.text() +
                         ", and this release speaks " + options_.versions.text() +
                         "; upgrade the older of the two");
  }
  std::unique_ptr<Link> link = route->dial->finish(welcome, options_.cipher);
  if (link == nullptr) return false;
  route->dial.reset();
  // Until the other side has a datagram on the new link, it goes on using the old one.
  seal(from, *link, {});
  route->adopt(std::move(link), now);
  release(from, *route, now);
  return true;
}

bool SealedPort::handle(Address from, const Data& data, Instant now) {
  if (Route* route = nodes_.find(from)) {
    if (const auto payload = route->open(data, next_opened_, now)) {
      return deliver(from, route->link()->role(), *payload);
    }
  }
  if (const auto* client = clients_.find(from)) {
    if (const auto payload = (*client)->open(data, next_opened_)) {
      return deliver(from, clients_.use(from)->role(), *payload);
    }
  }
  return admit(from, data, now);
}

bool SealedPort::admit(Address from, const Data& data, Instant now) {
  if (auto peer = peer_lobby_.admit(data, options_.keys, next_opened_)) {
    Route& route = nodes_.use(from);
    route.adopt(std::move(peer->link), now);
    release(from, route, now);
    return deliver(from, Authority::kPeer, peer->payload);
  }
  if (auto client = client_lobby_.admit(data, options_.keys, next_opened_)) {
    const Authority role = client->link->role();
    clients_.use(from) = std::move(client->link);
    return deliver(from, role, client->payload);
  }
  return false;
}

// An empty payload only shows that the link is sound.
bool SealedPort::deliver(Address from, Authority sender, Bytes payload) {
  if (!payload.empty()) received_.push_back({from, payload, sender});
  next_opened_ += payload.size();
  return true;
}

std::optional<WireVersion> SealedPort::version_with(Address to) {
  if (Route* route = nodes_.find(to); route != nullptr && route->link() != nullptr) {
    return route->link()->version();
  }
  const auto* client = clients_.find(to);
  return client != nullptr ? std::optional((*client)->version()) : std::nullopt;
}

Link* SealedPort::find_link(Address address, LinkId id) {
  const auto* client = clients_.find(address);
  if (client != nullptr && (*client)->id() == id) return client->get();
  Route* route = nodes_.find(address);
  return route != nullptr ? route->find(id) : nullptr;
}

void SealedPort::replace_keys(Keyring keys) {
  IKADA_ASSERT(key_in_use(keys, options_.role) != nullptr);
  options_.keys = std::move(keys);
  nodes_.for_each([&](Route& route) { route.keep_only(options_.keys); });
  clients_.erase_if(
      [&](const auto& link) { return find_key(options_.keys, link->key()) == nullptr; });
}

}  // namespace ikada::link
