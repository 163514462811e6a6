#include "sql/wire/stream.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <sys/socket.h>

#include "base/limits.h"

namespace ikada::sql::wire {
namespace {

constexpr size_t kReadBytes = 32 * kKiB;

}  // namespace

Bytes Stream::read(size_t count) {
  if (end_ - begin_ < count) fill(count);
  return Bytes(input_).substr(std::exchange(begin_, begin_ + count), count);
}

char Stream::peek() {
  if (!has_unread()) fill(1);
  return input_[begin_];
}

void Stream::skip(size_t count) {
  while (count > 0) count -= read(std::min(count, kReadBytes)).size();
}

// The buffer grows with what arrives, not with what a message says will.
void Stream::fill(size_t count) {
  task_.share();  // or a client that keeps the socket full would keep the thread
  std::memmove(input_.data(), input_.data() + begin_, end_ - begin_);
  end_ -= std::exchange(begin_, 0);
  if (end_ == 0) release_if_large(input_);
  while (end_ < count) {
    if (end_ == input_.size()) input_.resize(std::max(kReadBytes, std::min(2 * end_, count)));
    end_ += receive(MutableBytes(input_).subspan(end_));
  }
}

void Stream::flush() {
  while (sent_ < output_.size()) sent_ += send(Bytes(output_).substr(sent_));
  sent_ = 0;
  output_.clear();
  release_if_large(output_);
}

void Stream::start_tls(const Tls& tls) {
  tls_ = tls.session_on(socket_);
  for (int result = 0; (result = SSL_do_handshake(tls_.get())) != 1;) await_for_tls(result);
}

void Stream::close() {
  deadline_ = {};
  try {
    if (!output_.empty()) flush();
    if (tls_ && SSL_shutdown(tls_.get()) < 0) ERR_clear_error();
  } catch (const Hangup&) {
    output_.clear();
  }
}

size_t Stream::receive(MutableBytes into) {
  if (tls_) {
    size_t count = 0;
    while (SSL_read_ex(tls_.get(), into.data(), into.size(), &count) != 1) await_for_tls(0);
    return count;
  }
  for (;;) {
    await(Io::kRead);
    const ssize_t count = recv(socket_, into.data(), into.size(), 0);
    if (count == 0 || (count < 0 && errno != EAGAIN)) throw Hangup();
    // A short read has emptied the socket, which saves the call that would find it empty.
    if (std::cmp_less(count, into.size())) task_.exhausted(Io::kRead);
    if (count > 0) return count;
  }
}

size_t Stream::send(Bytes bytes) {
  if (tls_) {
    size_t count = 0;
    while (SSL_write_ex(tls_.get(), bytes.data(), bytes.size(), &count) != 1) await_for_tls(0);
    return count;
  }
  for (;; await(Io::kWrite)) {
    const ssize_t count = ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count >= 0) return count;
    if (errno != EAGAIN) throw Hangup();
    task_.exhausted(Io::kWrite);
  }
}

void Stream::await(Io io) {
  if (!task_.await(io, deadline_)) throw Hangup();
}

// The thread's queue of errors is left empty, or they would be taken for another stream's.
void Stream::await_for_tls(int result) {
  const int error = SSL_get_error(tls_.get(), result);
  ERR_clear_error();
  if (error != SSL_ERROR_WANT_READ && error != SSL_ERROR_WANT_WRITE) throw Hangup();
  const Io io = error == SSL_ERROR_WANT_READ ? Io::kRead : Io::kWrite;
  task_.exhausted(io);
  await(io);
}

}  // namespace ikada::sql::wire
