#include "protocol/link/lobby.h"

#include <utility>

namespace ikada::link {
namespace {

// Bounds how long one turn of the worker can spend on handshakes.
constexpr int kBurstHandshakes = 32;

}  // namespace

const Welcome* Lobby::greet(const Hello& hello, const Key& key, Bytes prologue,
                            const Entropy& entropy, Instant now) {
  if (const auto known = seat_by_hello_.find(hello.stamp); known != seat_by_hello_.end()) {
    const Seat& seat = seats_[known->second];
    return seat.keys ? &seat.welcome : nullptr;
  }
  if (!within_pace(now)) return nullptr;
  const auto response = respond(prologue, key.secret(), entropy(), bytes_of(hello.noise));
  if (!response) return nullptr;

  Welcome welcome{.link = next_link_id(entropy),
                  .versions = versions_,
                  .noise = load<NoiseMessage>(response->second_message.data())};
  welcome.stamp = stamp_of(welcome, key, hello);
  Seat& seat = take_seat(hello.stamp);
  seat = {hello.stamp, welcome, key.id(), *agree(versions_, hello.versions),
          response->agreement.keys};
  return &seat.welcome;
}

std::optional<Lobby::Admitted> Lobby::admit(const Data& data, const Keyring& keys, char* to) {
  const size_t position = data.header.link.value % capacity_;
  if (position >= seats_.size()) return std::nullopt;
  Seat& seat = seats_[position];
  const Key* key = find_key(keys, seat.key);
  if (!seat.keys || seat.welcome.link != data.header.link || key == nullptr) return std::nullopt;

  auto link =
      std::make_unique<Link>(seat.welcome.link, *key, *seat.keys, seat.version, make_cipher_);
  const std::optional<Bytes> payload = link->open(data, to);
  if (!payload) return std::nullopt;
  // A second Link with these keys would repeat the nonces of the first.
  seat.keys.reset();
  return Admitted{std::move(link), *payload};
}

bool Lobby::within_pace(Instant now) {
  if (busy_until_ >= now + kBurstHandshakes * pace_) return false;
  busy_until_ = std::max(busy_until_, now) + pace_;
  return true;
}

Lobby::Seat& Lobby::take_seat(const Stamp& hello) {
  const size_t position = std::exchange(next_seat_, (next_seat_ + 1) % capacity_);
  if (position == seats_.size()) {
    seats_.emplace_back();
  } else {
    seat_by_hello_.erase(seats_[position].hello);
  }
  seat_by_hello_.emplace(hello, position);
  return seats_[position];
}

// Random, so that a link from before a restart is not taken for a new one, and never zero.
LinkId Lobby::next_link_id(const Entropy& entropy) const {
  const size_t rounds = UINT32_MAX / capacity_ - 1;
  const size_t round = 1 + load<uint64_t>(entropy().bytes.data()) % rounds;
  return {static_cast<uint32_t>(round * capacity_ + next_seat_)};
}

}  // namespace ikada::link
