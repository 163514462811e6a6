#pragma once

#include "base/io/clock.h"
#include "protocol/fragments.h"

namespace ikada::protocol {

// Messages of up to kMaxMessageBytes between the nodes and clients of one cluster, over a sealed
// Port. A message arrives whole or not at all, and may be lost, repeated or overtaken.
class Transport {
 public:
  class Receiver {
   public:
    // `message` is valid only during the call. Returns false to count it as dropped.
    virtual bool receive(Address from, Authority sender, Bytes message, Instant now) = 0;

   protected:
    ~Receiver() = default;
  };

  Transport(Port& port, const Clock& clock, uint64_t seed);

  // The largest message that needs no fragments.
  size_t max_unsplit_bytes() const { return packer_.max_frame_bytes() - kWholeHeaderBytes; }

  // The largest message to `to` that would still join the open datagram.
  size_t room_in_datagram(Address to) const {
    return std::max(packer_.room(to), kWholeHeaderBytes) - kWholeHeaderBytes;
  }

  // Whether send() would take a message of this size now.
  bool has_room(size_t bytes) const {
    return bytes <= max_unsplit_bytes() || splitter_.has_room(bytes);
  }
  bool backlogged() const { return splitter_.backlogged(); }

  // A large message may take longer than anyone waits for an answer. With these, it is not asked
  // for or sent again meanwhile. A message is numbered only if it needs fragments, and its progress
  // is known until it has arrived or been given up.
  uint64_t next_number() const { return splitter_.next_number(); }
  std::optional<size_t> fragments_taken(uint64_t number) const {
    return splitter_.fragments_taken(number);
  }
  Instant receiving_since() const { return assembler_.receiving_since(); }

  // Queues one message made of `parts`. Without room it is dropped, and false is returned.
  template <class... Ts>
  bool send(Address to, const Ts&... parts) {
    const size_t size = encoded_size(parts...);
    IKADA_ASSERT(size <= kMaxMessageBytes);
    if (!has_room(size)) return false;
    const auto fill = [&](char* at) { encode_at(at, parts...); };
    if (size <= max_unsplit_bytes()) {
      fill(reserve_whole(to, size));
    } else {
      splitter_.send(to, size, clock_.now(), fill);
    }
    return true;
  }

  // Keeps the next message out of the datagram that holds the last.
  void end_datagram() { packer_.close(); }

  // Delivers one burst from the port, and runs the fragment timers. Returns whether there was any.
  bool poll(Receiver& receiver);
  void flush();

  Instant deadline() const { return std::min(splitter_.deadline(), assembler_.deadline()); }

  // Malformed and forbidden packets, and those that the port discarded.
  uint64_t dropped() const { return dropped_ + port_.dropped(); }

 private:
  static constexpr size_t kWholeHeaderBytes = 3;

  char* reserve_whole(Address to, size_t size);
  bool unpack(const Datagram& datagram, Receiver& receiver, Instant now);
  bool handle(const Datagram& datagram, const Frame& frame, Receiver& receiver, Instant now);

  Port& port_;
  const Clock& clock_;
  Packer packer_;
  Splitter splitter_;
  Assembler assembler_;
  uint64_t dropped_ = 0;
};

}  // namespace ikada::protocol
