#pragma once

// Messages larger than a datagram. The sender opens with one burst of fragments, and the receiver
// pulls each further burst, naming exactly what it lacks. So a large message cannot overrun the
// receiver, and a lost fragment costs one fragment.

#include <optional>
#include <string>
#include <vector>

#include "base/time.h"
#include "protocol/packer.h"

namespace ikada::protocol {

// A bounded set of partly transferred messages. Some buffers are kept for the next messages.
template <class Transfer>
class TransferTable {
 public:
  std::span<Transfer> active() { return {slots_.data(), count_}; }
  std::span<const Transfer> active() const { return {slots_.data(), count_}; }

  bool has_room(size_t bytes) const {
    return count_ < kMaxTransfers && bytes_ + bytes <= kMaxBytes;
  }

  Transfer* find(Address peer, uint64_t message) {
    for (Transfer& transfer : active()) {
      if (transfer.message == message && transfer.peer == peer) return &transfer;
    }
    return nullptr;
  }

  Transfer& add(Address peer, uint64_t message, size_t bytes) {
    IKADA_ASSERT(has_room(bytes));
    if (count_ == slots_.size()) held_bytes_ += slots_.emplace_back().bytes.capacity();
    Transfer& transfer = slots_[count_++];
    transfer.peer = peer;
    transfer.message = message;
    held_bytes_ -= transfer.bytes.capacity();
    transfer.bytes.resize(bytes);
    held_bytes_ += transfer.bytes.capacity();
    bytes_ += bytes;
    return transfer;
  }

  void remove(Transfer& transfer) {
    bytes_ -= transfer.bytes.size();
    if (held_bytes_ - bytes_ > kMaxSpareBytes) {
      held_bytes_ -= transfer.bytes.capacity() - std::string().capacity();
      std::string().swap(transfer.bytes);
    }
    std::swap(transfer, slots_[--count_]);
  }

  Instant deadline() const {
    Instant earliest = kNever;
    for (const Transfer& transfer : active()) earliest = std::min(earliest, transfer.deadline);
    return earliest;
  }

  // Removes each transfer that is due, unless `keep(transfer)` returns true.
  void expire(Instant now, auto keep) {
    for (size_t position = count_; position-- > 0;) {
      Transfer& transfer = slots_[position];
      if (transfer.deadline <= now && !keep(transfer)) remove(transfer);
    }
  }

 private:
  static constexpr size_t kMaxTransfers = 256;
  static constexpr size_t kMaxBytes = kMaxMessageBytes + 4 * kMiB;
  static constexpr size_t kMaxSpareBytes = 3 * kMiB;

  std::vector<Transfer> slots_;
  size_t count_ = 0;
  size_t bytes_ = 0;
  size_t held_bytes_ = 0;  // the capacity of all buffers, active or not
};

class Splitter {
 public:
  // `first_message` must differ between runs, or a receiver could join halves of two messages.
  Splitter(Packer& packer, uint64_t first_message);

  bool has_room(size_t message_bytes) const { return table_.has_room(message_bytes); }

  // Whether a message still waits to be pulled, so that a later one would overtake it.
  bool backlogged() const;

  uint64_t next_number() const { return next_message_; }
  std::optional<size_t> fragments_taken(uint64_t number) const;

  // Calls `fill(char*)` to write the message, and sends its opening burst.
  void send(Address to, size_t message_bytes, Instant now, auto fill) {
    Outgoing& outgoing = table_.add(to, next_message_++, message_bytes);
    fill(outgoing.bytes.data());
    send_burst(outgoing, Pull{outgoing.message, 0, 0, ~uint64_t{0}}, now);
  }

  void handle(Address from, const Pull& pull, Instant now);
  void tick(Instant now);
  Instant deadline() const { return table_.deadline(); }

 private:
  struct Outgoing {
    Address peer;
    uint64_t message = 0;
    std::string bytes;
    Instant deadline;
    size_t taken = 0;
    bool stalled = false;  // its receiver may be dead, so nothing waits for it
  };

  void send_burst(Outgoing& outgoing, const Pull& pull, Instant now);

  Packer& packer_;
  uint64_t next_message_;
  size_t stride_bytes_;
  TransferTable<Outgoing> table_;
};

class Assembler {
 public:
  explicit Assembler(Packer& packer);

  static bool well_formed(const Fragment& fragment);

  // Takes a well-formed fragment, and calls `deliver(Bytes)` if it completes a message.
  void handle(Address from, Authority sender, const Fragment& fragment, Instant now, auto deliver) {
    if (Incoming* whole = absorb(from, sender, fragment, now)) {
      deliver(Bytes(whole->bytes));
      table_.remove(*whole);
    }
  }

  void tick(Instant now);
  Instant deadline() const { return table_.deadline(); }

  // When the oldest message that is still arriving began to.
  Instant receiving_since() const;

 private:
  struct Incoming {
    Address peer;
    uint64_t message = 0;
    std::string bytes;
    Instant deadline;
    Authority sender = Authority::kNone;
    std::vector<bool> held;
    size_t stride_bytes = 0;
    size_t first_missing = 0;
    uint16_t turn = 0;
    Instant began;
    Instant heard_at;
    std::optional<Instant> pulled_at;  // until the turn's first fragment comes
    Duration patience{};
  };

  Incoming* find_or_open(Address from, Authority sender, const Fragment& fragment, Instant now);
  Incoming* absorb(Address from, Authority sender, const Fragment& fragment, Instant now);
  void pull(Incoming& incoming, Instant now);

  Packer& packer_;
  TransferTable<Incoming> table_;
  Duration patience_;  // as the latest Pull has shown it to be needed
};

}  // namespace ikada::protocol
