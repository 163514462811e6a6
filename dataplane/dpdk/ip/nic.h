#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "base/bytes.h"
#include "base/time.h"

namespace ikada::dpdk {

using Mac = std::array<uint8_t, 6>;

constexpr Mac kBroadcastMac{0xff, 0xff, 0xff, 0xff, 0xff, 0xff};

// An Ethernet frame as it arrived, without its CRC.
struct Frame {
  Bytes bytes;
  bool udp_checksum_verified = false;
};

// Work that an outgoing frame leaves to the device. Shared memory damages nothing, so a frame that
// crosses only that needs no UDP checksum.
enum class Offload { kNone, kUdpChecksum, kSkipUdpChecksum };

// One pair of queues on an Ethernet device. One thread makes all calls.
class Nic {
 public:
  // The most frames in a burst. Vector drivers need a multiple of 8.
  static constexpr size_t kBurst = 64;

  virtual ~Nic() = default;

  virtual Mac mac() const = 0;

  // What append() may ask for.
  virtual Offload offload() const = 0;

  // Whether the link is up. Call it several times a second: some devices are reconnected here.
  virtual bool check_link(Instant /*now*/) { return true; }

  // A burst of what has arrived. It stays valid until the next receive().
  virtual std::span<const Frame> receive() = 0;

  // Queues a frame, which the caller fills before its next call. Empty if there is no room.
  [[nodiscard]] virtual MutableBytes append(size_t frame_bytes, Offload offload) = 0;

  // Hands the device as much of the queue as it takes. The rest waits for the next call.
  virtual void flush() = 0;

  // Frames that were queued and that the device would not take.
  virtual uint64_t dropped() const = 0;
};

}  // namespace ikada::dpdk
