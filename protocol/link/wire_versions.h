#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>

namespace ikada::link {

// Numbers the frames and messages that a link carries. The handshake itself stays as it is.
using WireVersion = uint32_t;

// The versions that one side speaks, both ends included.
struct WireVersions {
  WireVersion oldest = 0;
  WireVersion newest = 0;

  bool operator==(const WireVersions&) const = default;

  std::string text() const {
    if (oldest == newest) return "wire version " + std::to_string(oldest);
    return "wire versions " + std::to_string(oldest) + " to " + std::to_string(newest);
  }
};

// A release that changes a message raises `newest`, and still speaks its predecessor's.
constexpr WireVersions kWireVersions{2, 2};

// The newest version that both speak.
constexpr std::optional<WireVersion> agree(WireVersions one, WireVersions other) {
  const WireVersion newest = std::min(one.newest, other.newest);
  if (newest < std::max(one.oldest, other.oldest)) return std::nullopt;
  return newest;
}

}  // namespace ikada::link
