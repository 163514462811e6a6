#pragma once

#include <array>

#include "base/io/port.h"
#include "base/limits.h"
#include "protocol/frames.h"

namespace ikada::protocol {

// Packs consecutive frames for one address into as few datagrams as they fit.
class Packer {
 public:
  explicit Packer(Port& port) : port_(port), capacity_(port.max_payload_bytes()) {}

  size_t max_frame_bytes() const { return capacity_; }

  // How much more the open datagram can take for `to`.
  size_t room(Address to) const { return to == to_ ? capacity_ - used_ : capacity_; }

  // Where to write the next frame for `to`.
  char* reserve(Address to, size_t frame_bytes) {
    IKADA_ASSERT(frame_bytes <= max_frame_bytes());
    if (to != to_) {
      close();
      to_ = to;
    } else if (used_ + frame_bytes > capacity_) {
      pad_if_nearly_full();
      close();
    }
    used_ += frame_bytes;
    return &datagram_[used_ - frame_bytes];
  }

  void add(Address to, const Frame& frame) { encode_at(reserve(to, encoded_size(frame)), frame); }

  // Sends the open datagram, if there is one.
  void close() {
    if (used_ == 0) return;
    port_.send(to_, {datagram_.data(), used_});
    used_ = 0;
  }

 private:
  // Only datagrams of one size can cross the kernel as one buffer.
  void pad_if_nearly_full() {
    if (used_ < capacity_ - capacity_ / 4) return;
    std::memset(datagram_.data() + used_, 0, capacity_ - used_);
    used_ = capacity_;
  }

  Port& port_;
  size_t capacity_;
  Address to_;
  size_t used_ = 0;
  std::array<char, kMaxMtu> datagram_{};
};

}  // namespace ikada::protocol
