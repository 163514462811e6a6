#include "protocol/link/route.h"

#include <utility>

namespace ikada::link {
namespace {

// Short, because doubting a link that is sound costs the other side only one HMAC.
constexpr Duration kMaxUnanswered = 10ms;
constexpr Duration kHelloInterval = 5ms;

// By then its sender has sent it again, or given up.
constexpr Duration kStaleAfter = 500ms;

}  // namespace

Dial::Dial(Bytes prologue, const Key& key, LinkId doubted, WireVersions versions,
           const Secret& ephemeral)
    : key_(key),
      initiator_(prologue, key.secret(), ephemeral),
      hello_{.doubted = doubted,
             .key = key.id(),
             .versions = versions,
             .noise = load<NoiseMessage>(initiator_.first_message().data())} {
  hello_.stamp = stamp_of(hello_, key, prologue);
}

bool Dial::newly_turned_away_by(const Welcome& welcome) {
  return !agree(hello_.versions, welcome.versions) && stamp_holds(welcome, key_, hello_) &&
         !std::exchange(turned_away_, true);
}

std::unique_ptr<Link> Dial::finish(const Welcome& welcome, CipherMaker make_cipher) const {
  const std::optional<WireVersion> version = agree(hello_.versions, welcome.versions);
  if (!version || !stamp_holds(welcome, key_, hello_)) return nullptr;
  const std::optional<Agreement> agreement = initiator_.finish(bytes_of(welcome.noise));
  return agreement
             ? std::make_unique<Link>(welcome.link, key_, agreement->keys, *version, make_cipher)
             : nullptr;
}

Link* Route::find(LinkId id) {
  for (Link* link : {current_.get(), previous_.get()}) {
    if (link != nullptr && link->id() == id) return link;
  }
  return nullptr;
}

void Route::adopt(std::unique_ptr<Link> link, Instant now) {
  previous_ = std::exchange(current_, std::move(link));
  hear(now);
}

std::optional<Bytes> Route::open(const Data& data, char* to, Instant now) {
  Link* link = find(data.header.link);
  const std::optional<Bytes> payload = link != nullptr ? link->open(data, to) : std::nullopt;
  if (!payload) return std::nullopt;
  if (link == previous_.get()) std::swap(current_, previous_);
  hear(now);
  held_.clear();
  return payload;
}

void Route::hear(Instant now) {
  heard_at_ = now;
  unanswered_since_ = kNever;
}

bool Route::note_send(Instant now, Duration max_quiet) {
  unanswered_since_ = std::min(unanswered_since_, now);
  return current_ == nullptr || now - unanswered_since_ >= kMaxUnanswered ||
         now - heard_at_ >= max_quiet;
}

void Route::hold(Bytes payload, Instant now) {
  if (held_.full()) held_.pop();
  Held& held = held_.push();
  held.payload = payload;
  held.since = now;
}

void Route::release(Instant now, const std::function<void(Bytes)>& send) {
  for (; !held_.empty(); held_.pop()) {
    if (now - held_.front().since >= kStaleAfter) continue;
    unanswered_since_ = now;
    send(held_.front().payload);
  }
}

bool Route::take_turn_to_dial(Instant now) {
  if (now < next_hello_) return false;
  next_hello_ = now + kHelloInterval;
  return true;
}

void Route::keep_only(const Keyring& keys) {
  for (std::unique_ptr<Link>* link : {&current_, &previous_}) {
    if (*link != nullptr && find_key(keys, (*link)->key()) == nullptr) link->reset();
  }
  if (current_ == nullptr) current_ = std::move(previous_);
  dial.reset();
}

}  // namespace ikada::link
