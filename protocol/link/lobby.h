#pragma once

#include <map>

#include "base/time.h"
#include "protocol/link/link.h"

namespace ikada::link {

// The answering side of handshakes. A Hello may be a replay, so all that it earns is a seat in a
// ring of fixed size. It becomes a link when its first datagram verifies, which no replay can do.
class Lobby {
 public:
  // At most one Diffie-Hellman in each `pace`, apart from a short burst.
  Lobby(size_t seats, Duration pace, CipherMaker make_cipher, WireVersions versions)
      : capacity_(seats), pace_(pace), make_cipher_(make_cipher), versions_(versions) {}

  // For a Hello whose stamp holds, and which offers one of our versions. A repeat gets the same
  // Welcome at no cost, or none once its link has been established.
  const Welcome* greet(const Hello& hello, const Key& key, Bytes prologue, const Entropy& entropy,
                       Instant now);

  struct Admitted {
    std::unique_ptr<Link> link;
    Bytes payload;
  };

  // The new link, if `data` is the first datagram of one that waits here. Writes as Link::open.
  std::optional<Admitted> admit(const Data& data, const Keyring& keys, char* to);

 private:
  struct Seat {
    Stamp hello{};
    Welcome welcome;
    KeyId key;
    WireVersion version = 0;
    std::optional<TrafficKeys> keys;  // until the link is established
  };

  bool within_pace(Instant now);
  Seat& take_seat(const Stamp& hello);
  LinkId next_link_id(const Entropy& entropy) const;

  size_t capacity_;
  Duration pace_;
  CipherMaker make_cipher_;
  WireVersions versions_;
  Instant busy_until_;
  std::vector<Seat> seats_;  // a link's id, modulo the capacity, is its position
  size_t next_seat_ = 0;
  std::map<Stamp, size_t> seat_by_hello_;
};

}  // namespace ikada::link
