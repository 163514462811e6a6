#pragma once

#include <string>

#include "base/bytes.h"
#include "sql/wire/loop.h"
#include "sql/wire/tls.h"

namespace ikada::sql::wire {

// A TCP connection, with or without TLS, as its task sees it: calls that would block suspend the
// task instead. They throw Hangup.
class Stream {
 public:
  // Nothing more can be read, or written: the peer has gone, or the deadline has passed.
  struct Hangup {};

  // `socket` is the one that the task watches, and must outlive the stream.
  Stream(Task& task, int socket) : task_(task), socket_(socket) {}

  void set_deadline(Instant deadline) { deadline_ = deadline; }

  // The next `count` bytes. They stay valid until the next of these three calls.
  Bytes read(size_t count);
  char peek();
  void skip(size_t count);
  bool has_unread() const { return begin_ < end_; }
  bool has_ended() const { return task_.peer_has_closed(); }

  // What the next flush() sends.
  std::string& output() { return output_; }
  void flush();

  void start_tls(const Tls& tls);
  bool encrypted() const { return tls_ != nullptr; }

  // Sends what it can of the output without waiting. It does not throw.
  void close();

 private:
  void fill(size_t count);
  size_t receive(MutableBytes into);
  size_t send(Bytes bytes);
  void await(Io io);
  void await_for_tls(int result);

  Task& task_;
  int socket_;
  TlsSession tls_{nullptr, nullptr};
  Instant deadline_ = kNever;
  std::string input_;  // unread from begin_ to end_
  size_t begin_ = 0;
  size_t end_ = 0;
  std::string output_;
  size_t sent_ = 0;  // of the output
};

}  // namespace ikada::sql::wire
