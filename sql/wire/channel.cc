#include "sql/wire/channel.h"

#include <fmt/core.h>

#include <limits>

#include "sql/limits.h"
#include "sql/wire/limits.h"

namespace ikada::sql::wire {
namespace {

constexpr size_t kFullOutputBytes = 64 * kKiB;

// A message's length counts itself.
constexpr size_t kLengthBytes = sizeof(int32_t);
constexpr size_t kLongestBodyBytes = std::numeric_limits<int32_t>::max() - kLengthBytes;

}  // namespace

Bytes Channel::receive_opening() { return stream_.read(receive_length(kMaxLoginMessageBytes)); }

Bytes Channel::receive_sasl_response() {
  if (RequestType{stream_.read(1).front()} != RequestType::kSaslResponse) {
    dismiss("expected a SASL response");
  }
  return receive_opening();
}

RequestType Channel::next_type() {
  const RequestType type{stream_.peek()};
  if (is_request(type)) return type;
  dismiss(fmt::format("invalid frontend message type {}", static_cast<uint8_t>(type)));
}

Request Channel::receive() {
  const RequestType type = next_type();
  const size_t length = receive_header();
  if (length <= kMaxMessageBytes) return parse_request(type, stream_.read(length));
  stream_.skip(length);
  past_bytes(kMaxMessageBytes, "the message", state::kLimitExceeded, {});
}

void Channel::flush_if_full() {
  if (stream_.output().size() >= kFullOutputBytes) flush();
}

size_t Channel::receive_header() {
  stream_.skip(sizeof(RequestType));
  return receive_length(kLongestBodyBytes);
}

size_t Channel::receive_length(size_t limit) {
  const auto length = Reader(stream_.read(kLengthBytes)).integer<uint32_t>();
  if (length >= kLengthBytes && length - kLengthBytes <= limit) return length - kLengthBytes;
  dismiss(fmt::format("invalid message length {}; the limit here is {} bytes", length, limit));
}

void Channel::dismiss(const std::string& why) {
  replies_.fatal(Error(state::kProtocolViolation, why));
  throw Stream::Hangup();
}

}  // namespace ikada::sql::wire
