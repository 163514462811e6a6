#include "bench/client_pool.h"

#include <sys/prctl.h>

#include <cerrno>
#include <system_error>

namespace ikada::bench {

ClientPool::ClientPool(const ClientSettings& settings, size_t count)
    : epoll_(epoll_create1(EPOLL_CLOEXEC)), events_(count), is_touched_(count) {
  // By default a sleep may overrun by 50 us, which an open loop would charge to the cluster.
  prctl(PR_SET_TIMERSLACK, 1);
  for (size_t client = 0; client < count; ++client) {
    epoll_event readable{EPOLLIN, {.u64 = client}};
    const int descriptor = clients_.emplace_back(settings).descriptor();
    if (epoll_ctl(epoll_.get(), EPOLL_CTL_ADD, descriptor, &readable) != 0) {
      throw std::system_error(errno, std::generic_category(), "cannot watch a client's socket");
    }
  }
}

void ClientPool::touch(size_t client) {
  if (!is_touched_[client]) touched_.push_back(client);
  is_touched_[client] = true;
}

std::span<const size_t> ClientPool::wait(Instant until) {
  for (const size_t client : touched_) {
    is_touched_[client] = false;
    clients_[client].flush();
    next_deadline_ = std::min(next_deadline_, clients_[client].deadline());
  }
  touched_.clear();

  const Instant now = Instant::clock::now();
  ready_.clear();
  if (next_deadline_ <= now) add_overdue(now);
  const auto ns = ready_.empty() ? (std::clamp(until, now, next_deadline_) - now).count() : 0;
  const timespec timeout{ns / std::nano::den, ns % std::nano::den};
  const int count =
      epoll_pwait2(epoll_.get(), events_.data(), static_cast<int>(size()), &timeout, nullptr);
  for (int i = 0; i < count; ++i) ready_.push_back(events_[i].data.u64);
  return ready_;
}

void ClientPool::add_overdue(Instant now) {
  next_deadline_ = kNever;
  for (size_t client = 0; client < size(); ++client) {
    const Instant deadline = clients_[client].deadline();
    if (deadline <= now) {
      ready_.push_back(client);
    } else {
      next_deadline_ = std::min(next_deadline_, deadline);
    }
  }
}

void ClientPool::poll(size_t client) {
  clients_[client].poll();
  next_deadline_ = std::min(next_deadline_, clients_[client].deadline());
}

}  // namespace ikada::bench
