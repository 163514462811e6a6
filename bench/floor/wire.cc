#include "bench/floor/wire.h"

#include <sys/socket.h>

#include "base/error.h"

namespace ikada::floor {
namespace {

constexpr int kReceiveBufferBytes = 32 << 20;
constexpr timeval kPatience{.tv_sec = 5};

// What the kernel charges for a datagram beside its payload, which it may round up twofold.
constexpr size_t kChargeBytes = 1024;

template <class T>
bool set_option(const Descriptor& socket, int name, const T& value) {
  return setsockopt(socket.get(), SOL_SOCKET, name, &value, sizeof value) == 0;
}

}  // namespace

void require(bool succeeded, std::string_view what) {
  if (!succeeded) throw Fatal("cannot " + std::string(what) + ": " + errno_text(errno));
}

Wire::Wire() {
  for (Party party = 0; party < sockets_.size(); ++party) {
    const Descriptor& opened = sockets_[party] = Descriptor(socket(AF_INET, SOCK_DGRAM, 0));
    addresses_[party] = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    auto* address = reinterpret_cast<sockaddr*>(&addresses_[party]);
    socklen_t size = sizeof(sockaddr_in);
    require(opened.valid() && bind(opened.get(), address, size) == 0 &&
                getsockname(opened.get(), address, &size) == 0 &&
                set_option(opened, SO_RCVTIMEO, kPatience) &&
                (set_option(opened, SO_RCVBUFFORCE, kReceiveBufferBytes) ||
                 set_option(opened, SO_RCVBUF, kReceiveBufferBytes)),
            "open a socket on loopback");
  }
}

size_t Wire::capacity(size_t datagram_bytes) const {
  int bytes = 0;
  socklen_t size = sizeof bytes;
  require(getsockopt(descriptor(kLeader), SOL_SOCKET, SO_RCVBUF, &bytes, &size) == 0,
          "read a socket's buffer size");
  return std::max<size_t>(1, bytes / (2 * datagram_bytes + kChargeBytes));
}

void Wire::send(Party from, Party to, Bytes datagram) const {
  require(sendto(descriptor(from), datagram.begin(), datagram.size(), 0,
                 reinterpret_cast<const sockaddr*>(&addresses_[to]), sizeof(sockaddr_in)) >= 0,
          "send a datagram");
}

std::optional<Bytes> Wire::try_receive(Party self, MutableBytes into) const {
  const ssize_t size = recv(descriptor(self), into.data(), into.size(), MSG_DONTWAIT);
  return size < 0 ? std::nullopt : std::optional(view(into.first(size)));
}

Bytes Wire::receive(Party self, MutableBytes into) const {
  const ssize_t size = recv(descriptor(self), into.data(), into.size(), 0);
  if (size < 0) throw Fatal("the nodes went silent: a datagram was lost, or the disk has stalled");
  return view(into.first(size));
}

}  // namespace ikada::floor
