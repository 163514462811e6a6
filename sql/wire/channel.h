#pragma once

#include "sql/wire/replies.h"
#include "sql/wire/stream.h"

namespace ikada::sql::wire {

// A stream cut into messages. What it returns stays valid until the next message is touched. It
// throws Stream::Hangup, also once it has told the client that it cannot make out its messages.
class Channel {
 public:
  explicit Channel(Stream& stream) : stream_(stream), replies_(stream.output()) {}

  // The bodies of the messages of a login.
  Bytes receive_opening();
  Bytes receive_sasl_response();

  // Of the next request, for which it waits.
  RequestType next_type();

  // A request that is malformed or too large is consumed, and throws an Error.
  Request receive();
  void skip() { stream_.skip(receive_header()); }

  bool has_ended() const { return stream_.has_ended(); }

  Replies& reply() { return replies_; }
  void flush() { stream_.flush(); }

  // Keeps the replies that are waiting to be sent within a bound.
  void flush_if_full();

  // Tells the client that it has broken the protocol, and hangs up.
  [[noreturn]] void dismiss(const std::string& why);

 private:
  size_t receive_header();
  size_t receive_length(size_t limit);

  Stream& stream_;
  Replies replies_;
};

}  // namespace ikada::sql::wire
