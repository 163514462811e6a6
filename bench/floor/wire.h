#pragma once

#include <netinet/in.h>

#include <array>
#include <optional>

#include "base/bytes.h"
#include "base/io/descriptor.h"

namespace ikada::floor {

// Who takes part. The nodes come first.
using Party = size_t;
constexpr Party kLeader = 0;
constexpr Party kNodes = 3;
constexpr Party kClient = kNodes;

// Throws Fatal, with errno as the reason, unless `succeeded`.
void require(bool succeeded, std::string_view what);

// A UDP socket on loopback for each party. They are opened before the nodes' processes start, so
// that all know one another's ports and no datagram is early.
class Wire {
 public:
  Wire();

  // How many datagrams of this size can wait at a socket without loss.
  size_t capacity(size_t datagram_bytes) const;

  int descriptor(Party self) const { return sockets_[self].get(); }
  void send(Party from, Party to, Bytes datagram) const;
  std::optional<Bytes> try_receive(Party self, MutableBytes into) const;

  // Throws Fatal after a long silence.
  Bytes receive(Party self, MutableBytes into) const;

 private:
  std::array<Descriptor, kNodes + 1> sockets_;
  std::array<sockaddr_in, kNodes + 1> addresses_{};
};

}  // namespace ikada::floor
