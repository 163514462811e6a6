#pragma once

#include "protocol/link/packets.h"
#include "protocol/link/replay_window.h"

namespace ikada::link {

// One end of an established link. Its keys come from one handshake, are never stored and are never
// given to a second Link that sends, so no nonce repeats under them.
class Link {
 public:
  Link(LinkId id, const Key& key, const TrafficKeys& keys, WireVersion version,
       CipherMaker make_cipher)
      : id_(id),
        key_(key.id()),
        role_(key.role()),
        version_(version),
        out_(make_cipher(keys.sending)),
        in_(make_cipher(keys.receiving)) {}

  LinkId id() const { return id_; }
  KeyId key() const { return key_; }
  Authority role() const { return role_; }
  WireVersion version() const { return version_; }

  // Whether it has carried so much that it should give way to one with new keys.
  bool worn() const { return std::max(next_counter_, window_.highest()) >= kWornAfterDatagrams; }

  // Writes a datagram of kOverheadBytes more than `payload`, and returns it.
  Bytes seal(Bytes payload, char* to) {
    const DataHeader header{.link = id_, .counter = next_counter_++};
    store(to, header);
    return {to, out_->seal(header.counter, bytes_of(header), payload, to + sizeof header)};
  }

  // Writes the payload and returns it, if `data` is this link's, authentic and new.
  [[nodiscard]] std::optional<Bytes> open(const Data& data, char* to) {
    const DataHeader& header = data.header;
    if (header.link != id_ || !window_.is_fresh(header.counter) ||
        !in_->open(header.counter, bytes_of(header), data.sealed, to)) {
      return std::nullopt;
    }
    window_.record(header.counter);
    return Bytes(to, data.sealed.size() - kTagBytes);
  }

 private:
  static constexpr uint64_t kWornAfterDatagrams = uint64_t{1} << 24;

  LinkId id_;
  KeyId key_;
  Authority role_;
  WireVersion version_;
  std::unique_ptr<Cipher> out_;
  std::unique_ptr<Cipher> in_;
  uint64_t next_counter_ = 0;
  ReplayWindow window_;
};

}  // namespace ikada::link
