#pragma once

#include "base/ring_queue.h"
#include "base/time.h"
#include "protocol/link/link.h"

namespace ikada::link {

// The calling side of one handshake. The same Hello is sent until it is answered.
class Dial {
 public:
  Dial(Bytes prologue, const Key& key, LinkId doubted, WireVersions versions,
       const Secret& ephemeral);

  const Hello& hello() const { return hello_; }

  // Whether `welcome` is the first answer to this Hello that shows no version in common.
  bool newly_turned_away_by(const Welcome& welcome);

  // Null unless `welcome` accepts this Hello. A Dial that has given a link must not be used again.
  std::unique_ptr<Link> finish(const Welcome& welcome, CipherMaker make_cipher) const;

 private:
  Key key_;
  Initiator initiator_;
  Hello hello_;
  bool turned_away_ = false;
};

// All that is kept about one node: its links, how long it has been silent, and what waits for a
// handshake with it. It needs no timer, because whoever awaits an answer sends again.
class Route {
 public:
  // The link to send on, or null.
  Link* link() { return current_.get(); }
  Link* find(LinkId id);

  // The link before it is still listened to, since two peers may dial each other at once.
  void adopt(std::unique_ptr<Link> link, Instant now);

  // As Link::open. The link that was heard last is the one to answer on.
  std::optional<Bytes> open(const Data& data, char* to, Instant now);

  // Notes a send, and returns whether the node may lack the link that it goes out on.
  bool note_send(Instant now, Duration max_quiet);

  // Keeps a copy for the next link. The oldest makes room.
  void hold(Bytes payload, Instant now);

  // Passes on, and forgets, what is held and not yet stale.
  void release(Instant now, const std::function<void(Bytes)>& send);

  // Whether to send a Hello now. If so, the next is not due for a while.
  bool take_turn_to_dial(Instant now);

  // Drops whatever rests on a key that is not among `keys`.
  void keep_only(const Keyring& keys);

  std::optional<Dial> dial;

 private:
  static constexpr size_t kMaxHeldDatagrams = 128;

  struct Held {
    std::string payload;
    Instant since;
  };

  void hear(Instant now);

  std::unique_ptr<Link> current_;
  std::unique_ptr<Link> previous_;
  Instant heard_at_;
  Instant unanswered_since_ = kNever;
  Instant next_hello_;
  RingQueue<Held> held_{kMaxHeldDatagrams};
};

}  // namespace ikada::link
