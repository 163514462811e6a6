#include <netinet/in.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "base/io/descriptor.h"
#include "base/limits.h"
#include "bench/shared_network.h"

namespace ikada::bench {
namespace {

constexpr uint32_t kFirstIp = 0x7f80'0001;  // 127.128.0.1
constexpr size_t kMaxClients = 1 << 22;
constexpr size_t kBurst = 64;

// It takes the place of every client's own buffer.
constexpr int kReceiveBufferBytes = 64 * kMiB;

// The datagrams of one system call, each with the address of its client beside that of the node.
class Burst {
 public:
  explicit Burst(size_t max_payload_bytes) : stride_(max_payload_bytes), bytes_(kBurst * stride_) {
    for (size_t slot = 0; slot < kBurst; ++slot) reset(slot);
  }

  mmsghdr* headers() { return headers_.data(); }

  void reset(size_t slot) {
    Envelope& envelope = envelopes_[slot];
    envelope.buffer = {&bytes_[slot * stride_], stride_};
    headers_[slot].msg_hdr = {&envelope.node,          sizeof envelope.node,   &envelope.buffer, 1,
                              envelope.control.data(), envelope.control.size()};
  }

  void fill(size_t slot, uint32_t client_ip, Address node, Bytes payload) {
    envelopes_[slot].node = {AF_INET, htons(node.port), {htonl(node.ip)}};
    envelopes_[slot].buffer.iov_len = payload.size();
    copy_bytes(&bytes_[slot * stride_], payload);
    cmsghdr* control = CMSG_FIRSTHDR(&headers_[slot].msg_hdr);
    *control = {CMSG_LEN(sizeof(in_pktinfo)), IPPROTO_IP, IP_PKTINFO};
    store(reinterpret_cast<char*>(CMSG_DATA(control)), in_pktinfo{0, {htonl(client_ip)}});
  }

  uint32_t client_ip(size_t slot) const {
    const auto* info = reinterpret_cast<const char*>(&envelopes_[slot].control[CMSG_LEN(0)]);
    return ntohl(ikada::load<in_pktinfo>(info).ipi_addr.s_addr);
  }

  Datagram datagram(size_t slot) const {
    const sockaddr_in& node = envelopes_[slot].node;
    return {{ntohl(node.sin_addr.s_addr), ntohs(node.sin_port)},
            {&bytes_[slot * stride_], headers_[slot].msg_len}};
  }

 private:
  struct Envelope {
    sockaddr_in node;
    iovec buffer;
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(in_pktinfo))> control;
  };

  size_t stride_;
  std::vector<char> bytes_;
  std::array<Envelope, kBurst> envelopes_{};
  std::array<mmsghdr, kBurst> headers_{};
};

class LoopbackNetwork final : public SharedNetwork {
 public:
  explicit LoopbackNetwork(size_t max_payload_bytes)
      : SharedNetwork(kMaxClients, max_payload_bytes),
        socket_(socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)),
        incoming_(kMaxMtu),
        outgoing_(max_payload_bytes) {
    if (!set_option(IPPROTO_IP, IP_PKTINFO, 1)) {
      throw std::system_error(errno, std::generic_category(), "cannot open a UDP socket");
    }
    if (!set_option(SOL_SOCKET, SO_RCVBUFFORCE, kReceiveBufferBytes)) {
      set_option(SOL_SOCKET, SO_RCVBUF, kReceiveBufferBytes);
    }
  }

 private:
  bool set_option(int level, int name, int value) {
    return setsockopt(socket_.get(), level, name, &value, sizeof value) == 0;
  }

  void send(size_t client, Address to, Bytes payload) override {
    if (queued_ == kBurst) flush();
    outgoing_.fill(queued_++, kFirstIp + static_cast<uint32_t>(client), to, payload);
  }

  // One that the kernel refuses is lost, as it might be on the wire.
  void flush() override {
    for (unsigned next = 0; next < queued_;) {
      next += std::max(sendmmsg(socket_.get(), outgoing_.headers() + next, queued_ - next, 0), 1);
    }
    queued_ = 0;
  }

  void receive_burst() override {
    const int count = recvmmsg(socket_.get(), incoming_.headers(), kBurst, 0, nullptr);
    for (int slot = 0; slot < count; ++slot) {
      deliver(incoming_.client_ip(slot) - kFirstIp, incoming_.datagram(slot));
      incoming_.reset(slot);
    }
  }

  void idle(Instant until) override {
    pollfd readable{socket_.get(), POLLIN, 0};
    sleep_on({&readable, 1}, until - Instant::clock::now());
  }

  Descriptor socket_;
  Burst incoming_;
  Burst outgoing_;
  unsigned queued_ = 0;
};

}  // namespace

std::unique_ptr<Network> make_loopback_network(size_t mtu) {
  return std::make_unique<LoopbackNetwork>(mtu - kIpAndUdpHeaderBytes);
}

}  // namespace ikada::bench
