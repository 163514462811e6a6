#pragma once

// What one datagram holds once it is unsealed: frames, back to back.

#include <variant>

#include "base/codec.h"

namespace ikada::protocol {

// Zeros to the end of the datagram.
struct Padding {
  Tail zeros;

  static auto fields(auto& self) { return std::tie(self.zeros); }
};

struct WholeMessage {
  Bytes bytes;

  static auto fields(auto& self) { return std::tie(self.bytes); }
};

// One piece of a message that is too large for a datagram.
struct Fragment {
  uint64_t message = 0;
  uint32_t message_bytes = 0;
  uint16_t stride_bytes = 0;  // the size of every fragment but the last
  uint16_t number = 0;
  uint16_t turn = 0;  // of the Pull that asked for it, or 0 in the opening burst
  bool ends_burst = false;
  Tail bytes;

  static auto fields(auto& self) {
    return std::tie(self.message, self.message_bytes, self.stride_bytes, self.number, self.turn,
                    self.ends_burst, self.bytes);
  }
};

// Asks for fragment `first + n` for each bit n that is set. With no bit set, the message is whole.
struct Pull {
  uint64_t message = 0;
  uint16_t turn = 0;
  uint16_t first = 0;
  uint64_t wanted = 0;

  static auto fields(auto& self) {
    return std::tie(self.message, self.turn, self.first, self.wanted);
  }
};

constexpr size_t kBurstFragments = 64;

using Frame = std::variant<Padding, WholeMessage, Fragment, Pull>;

}  // namespace ikada::protocol
