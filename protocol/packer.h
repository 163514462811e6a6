#pragma once

#include <algorithm>
#include <vector>

#include "base/io/port.h"
#include "base/limits.h"
#include "protocol/frames.h"

namespace ikada::protocol {

// Packs frames into as few datagrams as they fit. It keeps a datagram open for each of several
// addresses, so that the shards of a worker, which write to the same peers in turn, share them.
class Packer {
 public:
  explicit Packer(Port& port) : port_(port), capacity_(port.max_payload_bytes()) {}

  size_t max_frame_bytes() const { return capacity_; }

  // How much more the open datagram can take for `to`.
  size_t room(Address to) const {
    const auto open = std::ranges::find(drafts_, to, &Draft::to);
    return capacity_ - (open != drafts_.end() ? open->used : 0);
  }

  // Where to write the next frame for `to`.
  char* reserve(Address to, size_t frame_bytes) {
    IKADA_ASSERT(frame_bytes <= max_frame_bytes());
    if (drafts_.empty() || drafts_[current_].to != to) turn_to(to);
    Draft& draft = drafts_[current_];
    if (draft.used + frame_bytes > capacity_) {
      in_train_ = pad_if_nearly_full(draft);
      send(draft);
    }
    draft.used += frame_bytes;
    return &draft.bytes[draft.used - frame_bytes];
  }

  void add(Address to, const Frame& frame) { encode_at(reserve(to, encoded_size(frame)), frame); }

  // Sends every open datagram.
  void close() {
    if (in_train_) send(drafts_[current_]);
    in_train_ = false;
    for (Draft& draft : drafts_) send(draft);
  }

 private:
  static constexpr size_t kMaxOpen = 16;

  struct Draft {
    Address to;
    size_t used = 0;
    std::vector<char> bytes;
  };

  void turn_to(Address to) {
    // The last of a train crosses the kernel with the rest only if nothing comes between.
    if (std::exchange(in_train_, false)) send(drafts_[current_]);
    auto draft = std::ranges::find(drafts_, to, &Draft::to);
    if (draft == drafts_.end()) draft = std::ranges::find(drafts_, 0U, &Draft::used);
    if (draft == drafts_.end() && drafts_.size() < kMaxOpen) {
      draft = drafts_.insert(draft, {.bytes = std::vector<char>(capacity_)});
    } else if (draft == drafts_.end()) {
      close();
      draft = drafts_.begin();
    }
    draft->to = to;
    current_ = draft - drafts_.begin();
  }

  void send(Draft& draft) {
    if (draft.used > 0) port_.send(draft.to, {draft.bytes.data(), std::exchange(draft.used, 0)});
  }

  // Only datagrams of one size can cross the kernel as one buffer.
  bool pad_if_nearly_full(Draft& draft) const {
    if (draft.used < capacity_ - capacity_ / 4) return false;
    std::memset(draft.bytes.data() + draft.used, 0, capacity_ - draft.used);
    draft.used = capacity_;
    return true;
  }

  Port& port_;
  size_t capacity_;
  std::vector<Draft> drafts_;
  size_t current_ = 0;
  bool in_train_ = false;  // the current draft follows a full datagram
};

}  // namespace ikada::protocol
