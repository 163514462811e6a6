#pragma once

#include <condition_variable>
#include <mutex>

#include "client/core.h"
#include "client/results.h"
#include "client/socket.h"

namespace ikada::client {

// A Core on a real socket, shared between threads. One thread at a time sleeps on the socket and
// runs the callbacks; the others wait for it. Callbacks run under the lock, and may queue more.
class Connection {
 public:
  // Throws SettingsError.
  explicit Connection(const ClientSettings& settings);

  auto with_core(auto use) {
    const Lock lock(mutex_);
    return use(core_);
  }

  // Runs `start(Core&, Callback)`, an asynchronous call, to its end.
  Result await(auto start) {
    Lock lock(mutex_);
    if (in_callbacks_) return {Status::kRefused, "a callback may not make a blocking call"};
    std::optional<Result> result;
    const Callback done = [&](const ResultView& view) { result = copy_of(view); };
    while (!start(core_, done)) poll(lock, kMaxNap);
    while (!result) poll(lock, kMaxNap);
    return *std::move(result);
  }

  void poll(Duration patience);

  int descriptor() const { return socket_.port->descriptor(); }
  Instant now() const { return socket_.clock.now(); }
  Duration timeout() const { return timeout_; }

 private:
  using Lock = std::unique_lock<std::recursive_mutex>;

  // The sleeper does not hear of timers that other threads set meanwhile, so it never sleeps long.
  static constexpr Duration kMaxNap = 10ms;

  bool poll(Lock& lock, Duration patience);

  Socket socket_;
  Duration timeout_;
  Core core_;
  std::recursive_mutex mutex_;
  std::condition_variable_any polled_;
  bool someone_sleeps_ = false;
  bool in_callbacks_ = false;
};

}  // namespace ikada::client
