#pragma once

#include <netinet/in.h>
#include <sys/socket.h>

#include <array>
#include <memory>
#include <vector>

#include "base/aligned_buffer.h"
#include "base/error.h"
#include "base/io/descriptor.h"
#include "base/io/port.h"

namespace ikada {

// What a port asks the kernel for, in each direction.
constexpr int kSocketBufferBytes = 8 << 20;

// A Port on a kernel UDP socket. One system call moves many datagrams, and equal-sized datagrams
// to one address cross the kernel as a single buffer (GSO and GRO).
class UdpPort final : public Port {
 public:
  // A zero `local` lets the kernel choose, as a client does.
  [[nodiscard]] static Expected<std::unique_ptr<UdpPort>> open(Address local, size_t mtu);

  UdpPort(Descriptor socket, size_t mtu);

  size_t max_payload_bytes() const override { return max_payload_bytes_; }
  std::span<const Datagram> receive() override;
  void send(Address to, Bytes payload) override;
  void flush() override;
  int descriptor() const override { return socket_.get(); }
  uint64_t dropped() const override { return dropped_; }

  Address local_address() const;

 private:
  static constexpr size_t kBurst = 32;

  // What the kernel needs beside each mmsghdr.
  struct Envelope {
    sockaddr_in address;
    iovec buffer;
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control;

    msghdr header();
  };

  // Datagrams to one address, back to back, all but the last of them `segment_bytes` long.
  struct Train {
    Address to;
    MutableBytes bytes;
    size_t segment_bytes;
  };

  bool extends_last_train(Address to, size_t size) const;
  void send_one_by_one(const Train& train);

  Descriptor socket_;
  size_t max_payload_bytes_;
  uint64_t dropped_ = 0;

  AlignedBuffer receive_buffer_;
  std::array<Envelope, kBurst> receive_envelopes_{};
  std::array<mmsghdr, kBurst> receive_headers_{};
  std::vector<Datagram> received_;

  AlignedBuffer send_buffer_;
  size_t queued_bytes_ = 0;
  std::vector<Train> trains_;
};

}  // namespace ikada
