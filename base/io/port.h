#pragma once

#include <cstdint>
#include <span>

#include "base/address.h"
#include "base/bytes.h"

namespace ikada {

// Which kind of key a sender has proved that it holds. Only a sealed port can tell.
enum class Authority : uint8_t { kNone, kReadOnly, kReadWrite, kAdmin, kPeer };

struct Datagram {
  Address from;
  Bytes payload;
  Authority sender = Authority::kNone;
};

// Unreliable UDP datagrams at one local address. No call blocks, and one thread makes them all.
class Port {
 public:
  virtual ~Port() = default;

  // The largest payload that fits the MTU.
  virtual size_t max_payload_bytes() const = 0;

  // A burst of what has arrived. It stays valid until the next receive().
  virtual std::span<const Datagram> receive() = 0;

  // Copies `payload` into the queue. What cannot be sent is lost, as it might be on the wire.
  virtual void send(Address to, Bytes payload) = 0;

  // Hands everything queued to the device.
  virtual void flush() = 0;

  // Readable when receive() has something, or -1 if the port can only be polled.
  virtual int descriptor() const { return -1; }

  // Packets that the port itself discarded: malformed, not for this address, or unsendable.
  virtual uint64_t dropped() const = 0;
};

}  // namespace ikada
