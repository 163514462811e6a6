#include "protocol/fragments.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace ikada::protocol {
namespace {

// A Pull that is repeated too soon doubles the burst, which makes a slow path slower still.
constexpr Duration kMinPullPatience = 10ms;
constexpr Duration kMaxPullPatience = 100ms;

constexpr Duration kStalledAfter = kMaxPullPatience + kMinPullPatience;

// Then either side drops the message.
constexpr Duration kMaxSilence = 250ms;

// Keeps the number of fragments within their 16-bit counter.
constexpr size_t kMinStrideBytes = 1024;

}  // namespace

Splitter::Splitter(Packer& packer, uint64_t first_message)
    : packer_(packer),
      next_message_(first_message),
      stride_bytes_(packer.max_frame_bytes() - encoded_size(Frame(Fragment{}))) {}

bool Splitter::backlogged() const {
  return std::ranges::any_of(table_.active(), [&](const Outgoing& outgoing) {
    return !outgoing.stalled && outgoing.bytes.size() > kBurstFragments * stride_bytes_;
  });
}

std::optional<size_t> Splitter::fragments_taken(uint64_t number) const {
  const auto found = std::ranges::find(table_.active(), number, &Outgoing::message);
  return found != table_.active().end() ? std::optional(found->taken) : std::nullopt;
}

void Splitter::handle(Address from, const Pull& pull, Instant now) {
  Outgoing* outgoing = table_.find(from, pull.message);
  if (outgoing == nullptr) return;
  if (pull.wanted == 0) return table_.remove(*outgoing);
  send_burst(*outgoing, pull, now);
}

void Splitter::send_burst(Outgoing& outgoing, const Pull& pull, Instant now) {
  const Bytes message = outgoing.bytes;
  for (uint64_t wanted = pull.wanted; wanted != 0; wanted &= wanted - 1) {
    const size_t number = pull.first + std::countr_zero(wanted);
    const size_t offset = number * stride_bytes_;
    if (offset >= message.size()) break;
    const bool ends_burst = std::has_single_bit(wanted) || offset + stride_bytes_ >= message.size();
    packer_.add(outgoing.peer, Fragment{outgoing.message,
                                        static_cast<uint32_t>(message.size()),
                                        static_cast<uint16_t>(stride_bytes_),
                                        static_cast<uint16_t>(number),
                                        pull.turn,
                                        ends_burst,
                                        {message.substr(offset, stride_bytes_)}});
    packer_.close();
  }
  outgoing.deadline = now + kStalledAfter;
  outgoing.taken = pull.first;
  outgoing.stalled = false;
}

void Splitter::tick(Instant now) {
  table_.expire(now, [&](Outgoing& outgoing) {
    outgoing.deadline = now + kMaxSilence - kStalledAfter;
    return !std::exchange(outgoing.stalled, true);
  });
}

Assembler::Assembler(Packer& packer) : packer_(packer), patience_(kMinPullPatience) {}

Instant Assembler::receiving_since() const {
  Instant earliest = kNever;
  for (const Incoming& incoming : table_.active()) earliest = std::min(earliest, incoming.began);
  return earliest;
}

bool Assembler::well_formed(const Fragment& fragment) {
  const size_t offset = size_t{fragment.number} * fragment.stride_bytes;
  return fragment.message_bytes <= kMaxMessageBytes && fragment.stride_bytes >= kMinStrideBytes &&
         offset < fragment.message_bytes &&
         fragment.bytes.bytes.size() ==
             std::min<size_t>(fragment.stride_bytes, fragment.message_bytes - offset);
}

Assembler::Incoming* Assembler::find_or_open(Address from, Authority sender,
                                             const Fragment& fragment, Instant now) {
  if (Incoming* known = table_.find(from, fragment.message)) {
    // Whoever can forge an address must not get to write part of a mightier sender's message.
    const bool agrees = known->sender == sender && known->bytes.size() == fragment.message_bytes &&
                        known->stride_bytes == fragment.stride_bytes;
    return agrees ? known : nullptr;
  }
  // A pulled fragment of an unknown message is a straggler from one that is finished.
  if (fragment.turn != 0 || !table_.has_room(fragment.message_bytes)) return nullptr;
  Incoming& incoming = table_.add(from, fragment.message, fragment.message_bytes);
  incoming.held.assign(divide_up(fragment.message_bytes, fragment.stride_bytes), false);
  incoming.sender = sender;
  incoming.stride_bytes = fragment.stride_bytes;
  incoming.first_missing = 0;
  incoming.turn = 0;
  incoming.began = now;
  incoming.pulled_at.reset();
  incoming.patience = patience_;
  return &incoming;
}

Assembler::Incoming* Assembler::absorb(Address from, Authority sender, const Fragment& fragment,
                                       Instant now) {
  Incoming* incoming = find_or_open(from, sender, fragment, now);
  if (incoming == nullptr) return nullptr;
  copy_bytes(&incoming->bytes[fragment.number * incoming->stride_bytes], fragment.bytes.bytes);
  incoming->held[fragment.number] = true;
  if (incoming->pulled_at && fragment.turn == incoming->turn) {
    const Duration round_trip = now - *std::exchange(incoming->pulled_at, std::nullopt);
    incoming->patience = patience_ = std::clamp(2 * round_trip, kMinPullPatience, kMaxPullPatience);
  }
  incoming->heard_at = now;
  incoming->deadline = now + incoming->patience;

  size_t& first_missing = incoming->first_missing;
  while (first_missing < incoming->held.size() && incoming->held[first_missing]) ++first_missing;
  const bool whole = first_missing == incoming->held.size();
  // Answering the end of an earlier turn too would double every burst from then on.
  if (whole || (fragment.ends_burst && fragment.turn == incoming->turn)) pull(*incoming, now);
  return whole ? incoming : nullptr;
}

void Assembler::pull(Incoming& incoming, Instant now) {
  const size_t first = incoming.first_missing;
  uint64_t wanted = 0;
  for (size_t bit = 0; bit < std::min(kBurstFragments, incoming.held.size() - first); ++bit) {
    if (!incoming.held[first + bit]) wanted |= uint64_t{1} << bit;
  }
  packer_.add(incoming.peer,
              Pull{incoming.message, ++incoming.turn, static_cast<uint16_t>(first), wanted});
  incoming.pulled_at = now;
  incoming.deadline = now + incoming.patience;
}

void Assembler::tick(Instant now) {
  table_.expire(now, [&](Incoming& incoming) {
    if (now >= incoming.heard_at + kMaxSilence) return false;
    incoming.patience = std::min(incoming.patience * 3 / 2, kMaxPullPatience);
    pull(incoming, now);
    return true;
  });
}

}  // namespace ikada::protocol
