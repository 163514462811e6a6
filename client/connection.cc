#include "client/connection.h"

#include <pthread.h>

namespace ikada::client {

unsigned Connection::forks() {
  static unsigned count = 0;  // changed only in a child, while that has one thread
  static const int registered = pthread_atfork(nullptr, nullptr, [] { ++count; });
  IKADA_ASSERT(registered == 0);
  return count;
}

Connection::Connection(const ClientSettings& settings, std::unique_ptr<Port> wire)
    : socket_(settings, std::move(wire)),
      timeout_(settings.timeout),
      core_(*socket_.port, socket_.clock, socket_.nodes,
            {settings.timeout, Keyspace{settings.keyspace}, settings.batch, read_only()},
            fresh_seed()) {
  if (Keyspace{settings.keyspace} == protocol::kSystemKeyspace) {
    throw SettingsError("the highest keyspace is Ikada's own; choose another");
  }
  if (Keyspace{settings.keyspace} == protocol::kSqlKeyspace && socket_.role != Authority::kAdmin) {
    throw SettingsError("that keyspace holds SQL's tables; choose another");
  }
}

// Returns whether there may be news.
bool Connection::poll(Lock& lock, Duration patience) {
  if (someone_sleeps_) {
    core_.flush();
    return patience > 0ns && polled_.wait_for(lock, patience) == std::cv_status::no_timeout;
  }
  bool due = true;
  if (patience > 0ns) {
    core_.flush();
    const Instant wake = std::min(now() + patience, core_.deadline());
    due = wake == core_.deadline();
    someone_sleeps_ = true;
    lock.unlock();
    socket_.wait(wake);
    lock.lock();
    someone_sleeps_ = false;
  }
  in_callbacks_ = true;
  const bool any = core_.poll();
  in_callbacks_ = false;
  polled_.notify_all();
  return any || due;
}

void Connection::poll(Duration patience) {
  if (inherited()) return;
  Lock lock(mutex_);
  if (in_callbacks_) return;
  while (!poll(lock, std::min(patience, kMaxNap)) && patience > kMaxNap) patience -= kMaxNap;
}

}  // namespace ikada::client
