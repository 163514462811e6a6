#pragma once

#include <ikada/client.h>
#include <sys/epoll.h>

#include <span>
#include <vector>

#include "base/io/descriptor.h"
#include "base/time.h"

namespace ikada::bench {

// Many clients on one thread. A turn costs only as much as the clients that have something to do.
class ClientPool {
 public:
  ClientPool(const ClientSettings& settings, size_t count);

  size_t size() const { return clients_.size(); }
  Client& operator[](size_t client) { return clients_[client]; }

  // Has the next wait() send what was queued on `client` from outside its callbacks.
  void touch(size_t client);

  // Sleeps until some clients need a poll(), or `until` has come, and returns those clients.
  std::span<const size_t> wait(Instant until);
  void poll(size_t client);

 private:
  void add_overdue(Instant now);

  Descriptor epoll_;
  std::vector<Client> clients_;
  std::vector<epoll_event> events_;
  std::vector<size_t> touched_;
  std::vector<bool> is_touched_;
  std::vector<size_t> ready_;
  Instant next_deadline_ = kNever;  // no client's is earlier
};

}  // namespace ikada::bench
