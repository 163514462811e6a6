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
  explicit Connection(const ClientSettings& settings, std::unique_ptr<Port> wire = nullptr);

  // In a forked child this does nothing.
  void with_core(auto use) {
    if (inherited()) return;
    const Lock lock(mutex_);
    use(core_);
  }

  // Runs `start(Core&, Callback)`, an asynchronous call.
  bool submit(Callback& done, auto start) {
    if (inherited()) return done({Status::kRefused, kInherited}), true;
    const Lock lock(mutex_);
    return start(core_, std::move(done));
  }

  // Runs such a call to its end.
  Result await(auto start) {
    if (inherited()) return {Status::kRefused, kInherited};
    Lock lock(mutex_);
    if (in_callbacks_) return {Status::kRefused, "a callback may not make a blocking call"};
    std::optional<Result> result;
    const Callback done = [&](const ResultView& view) { result = copy_of(view); };
    for (const Instant deadline = now() + timeout_; !start(core_, done); poll(lock, kMaxNap)) {
      if (now() >= deadline) return {Status::kUnavailable, kQueueFull};
    }
    while (!result) poll(lock, kMaxNap);
    if (result->reason == link::kNoAnswer && !socket_.mismatch.empty()) result->reason = kMismatch;
    return *std::move(result);
  }

  void poll(Duration patience);

  int descriptor() const { return socket_.port->descriptor(); }
  Instant now() const { return socket_.clock.now(); }
  bool read_only() const { return socket_.role == Authority::kReadOnly; }
  Duration timeout() const { return timeout_; }

 private:
  using Lock = std::unique_lock<std::recursive_mutex>;

  // The sleeper does not hear of timers that other threads set meanwhile, so it never sleeps long.
  static constexpr Duration kMaxNap = 10ms;

  static constexpr std::string_view kInherited =
      "this client was made before a fork(); make a new one in this process";

  static constexpr std::string_view kMismatch =
      "this client and the nodes share no wire version; upgrade the older of the two";

  // A child's copy would use its parent's sequence numbers, and be told of writes that were not its
  // own. It would also seal under its parent's nonces.
  bool inherited() const { return forks_before_ != forks(); }
  static unsigned forks();

  bool poll(Lock& lock, Duration patience);

  unsigned forks_before_ = forks();
  Socket socket_;
  Duration timeout_;
  Core core_;
  std::recursive_mutex mutex_;
  std::condition_variable_any polled_;
  bool someone_sleeps_ = false;
  bool in_callbacks_ = false;
};

}  // namespace ikada::client
