#include "base/io/udp_port.h"

#include <netinet/udp.h>

#include <cerrno>

#include "base/assert.h"
#include "base/limits.h"

namespace ikada {
namespace {

constexpr size_t kReceiveSlotBytes = 64 * kKiB;
constexpr size_t kSendBufferBytes = 256 * kKiB;
constexpr size_t kMaxTrainBytes = 65'507;
constexpr size_t kMaxTrainSegments = 64;

sockaddr_in to_sockaddr(Address address) {
  return {AF_INET, htons(address.port), {htonl(address.ip)}, {}};
}

Address from_sockaddr(const sockaddr_in& address) {
  return {ntohl(address.sin_addr.s_addr), ntohs(address.sin_port)};
}

template <class T>
auto* generic(T* address) {
  return reinterpret_cast<std::conditional_t<std::is_const_v<T>, const sockaddr, sockaddr>*>(
      address);
}

bool set_option(const Descriptor& socket, int level, int name, int value) {
  return setsockopt(socket.get(), level, name, &value, sizeof value) == 0;
}

// Without privilege the kernel grants less, and the senders' windows adapt to that.
void enlarge_buffer(const Descriptor& socket, int forced, int plain) {
  if (!set_option(socket, SOL_SOCKET, forced, kSocketBufferBytes)) {
    set_option(socket, SOL_SOCKET, plain, kSocketBufferBytes);
  }
}

std::string bind_advice(int error) {
  if (error == EADDRINUSE) return "; stop the program that uses it, or choose another port";
  if (error == EADDRNOTAVAIL) return "; run this node on the host that has that address";
  return "";
}

// The size of the datagrams that GRO merged into this buffer.
size_t segment_bytes(const mmsghdr& received) {
  const cmsghdr* control = CMSG_FIRSTHDR(&received.msg_hdr);
  if (control == nullptr || control->cmsg_type != UDP_GRO) return received.msg_len;
  return load<int>(reinterpret_cast<const char*>(CMSG_DATA(control)));
}

void request_segmentation(msghdr& header, size_t segment_bytes) {
  cmsghdr* control = CMSG_FIRSTHDR(&header);
  control->cmsg_len = CMSG_LEN(sizeof(uint16_t));
  control->cmsg_level = SOL_UDP;
  control->cmsg_type = UDP_SEGMENT;
  store(reinterpret_cast<char*>(CMSG_DATA(control)), static_cast<uint16_t>(segment_bytes));
}

}  // namespace

Expected<std::unique_ptr<UdpPort>> UdpPort::open(Address local, size_t mtu) {
  Descriptor socket(::socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (!socket.valid()) return fail("cannot open a UDP socket: " + errno_text(errno));
  enlarge_buffer(socket, SO_RCVBUFFORCE, SO_RCVBUF);
  enlarge_buffer(socket, SO_SNDBUFFORCE, SO_SNDBUF);
  set_option(socket, SOL_UDP, UDP_GRO, 1);

  const sockaddr_in address = to_sockaddr(local);
  if (bind(socket.get(), generic(&address), sizeof address) != 0) {
    const int error = errno;
    return fail("cannot listen on " + to_string(local) + ": " + errno_text(error) +
                bind_advice(error));
  }
  return std::make_unique<UdpPort>(std::move(socket), mtu);
}

UdpPort::UdpPort(Descriptor socket, size_t mtu)
    : socket_(std::move(socket)),
      max_payload_bytes_(mtu - kIpAndUdpHeaderBytes),
      receive_buffer_(kBurst * kReceiveSlotBytes),
      send_buffer_(kSendBufferBytes) {
  for (size_t slot = 0; slot < kBurst; ++slot) {
    Envelope& envelope = receive_envelopes_[slot];
    envelope.buffer = {receive_buffer_.data() + slot * kReceiveSlotBytes, kReceiveSlotBytes};
    receive_headers_[slot].msg_hdr = envelope.header();
  }
  received_.reserve(kBurst * kMaxTrainSegments);
  trains_.reserve(kBurst);
}

msghdr UdpPort::Envelope::header() {
  return {&address, sizeof address, &buffer, 1, control.data(), control.size(), 0};
}

Address UdpPort::local_address() const {
  sockaddr_in address{};
  socklen_t size = sizeof address;
  getsockname(socket_.get(), generic(&address), &size);
  return from_sockaddr(address);
}

std::span<const Datagram> UdpPort::receive() {
  received_.clear();
  const int count = recvmmsg(socket_.get(), receive_headers_.data(), kBurst, 0, nullptr);
  for (int slot = 0; slot < count; ++slot) {
    Envelope& envelope = receive_envelopes_[slot];
    mmsghdr& header = receive_headers_[slot];
    const Bytes merged(static_cast<const char*>(envelope.buffer.iov_base), header.msg_len);
    const size_t step = segment_bytes(header);
    for (size_t at = 0; at < merged.size(); at += step) {
      received_.push_back({from_sockaddr(envelope.address), merged.substr(at, step)});
    }
    if (merged.empty()) ++dropped_;
    header.msg_hdr = envelope.header();
  }
  return received_;
}

bool UdpPort::extends_last_train(Address to, size_t size) const {
  if (trains_.empty()) return false;
  const Train& train = trains_.back();
  const size_t room = std::min(kMaxTrainBytes, kMaxTrainSegments * train.segment_bytes);
  return train.to == to && size <= train.segment_bytes &&
         train.bytes.size() % train.segment_bytes == 0 && train.bytes.size() + size <= room;
}

void UdpPort::send(Address to, Bytes payload) {
  IKADA_ASSERT(!payload.empty() && payload.size() <= max_payload_bytes_);
  if (queued_bytes_ + payload.size() > send_buffer_.size()) flush();
  if (!extends_last_train(to, payload.size())) {
    if (trains_.size() == kBurst) flush();
    trains_.push_back({to, send_buffer_.slice(queued_bytes_, 0), payload.size()});
  }
  copy_bytes(send_buffer_.data() + queued_bytes_, payload);
  queued_bytes_ += payload.size();
  MutableBytes& bytes = trains_.back().bytes;
  bytes = {bytes.data(), bytes.size() + payload.size()};
}

void UdpPort::flush() {
  std::array<Envelope, kBurst> envelopes;
  std::array<mmsghdr, kBurst> headers;
  for (size_t i = 0; i < trains_.size(); ++i) {
    const Train& train = trains_[i];
    envelopes[i] = {to_sockaddr(train.to), {train.bytes.data(), train.bytes.size()}, {}};
    headers[i] = {envelopes[i].header(), 0};
    if (train.bytes.size() > train.segment_bytes) {
      request_segmentation(headers[i].msg_hdr, train.segment_bytes);
    } else {
      headers[i].msg_hdr.msg_controllen = 0;
    }
  }
  for (size_t next = 0; next < trains_.size();) {
    const auto left = static_cast<unsigned>(trains_.size() - next);
    const int sent = sendmmsg(socket_.get(), &headers[next], left, 0);
    if (sent > 0) {
      next += sent;
    } else {
      send_one_by_one(trains_[next++]);
    }
  }
  trains_.clear();
  queued_bytes_ = 0;
}

// The kernel refuses to segment for a device that cannot checksum, or a route with a smaller MTU.
void UdpPort::send_one_by_one(const Train& train) {
  const sockaddr_in to = to_sockaddr(train.to);
  for (size_t at = 0; at < train.bytes.size(); at += train.segment_bytes) {
    const size_t size = std::min(train.segment_bytes, train.bytes.size() - at);
    if (sendto(socket_.get(), &train.bytes[at], size, 0, generic(&to), sizeof to) < 0) ++dropped_;
  }
}

}  // namespace ikada
