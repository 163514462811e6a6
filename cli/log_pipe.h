#pragma once

#include <unistd.h>

#include <cstdint>
#include <future>
#include <memory>
#include <string>
#include <thread>

namespace ikada::cli {

// While it lives, spdlog's default logger never waits and takes no lock: lines go through a bounded
// queue to a thread that writes them. Lines that find the queue full are dropped and counted.
class LogPipe {
 public:
  static constexpr size_t kQueuedLines = 256;
  static constexpr size_t kMaxLineBytes = 1000;  // the rest of a message is cut off

  explicit LogPipe(const std::string& name, int descriptor = STDERR_FILENO);
  LogPipe(const LogPipe&) = delete;
  LogPipe& operator=(const LogPipe&) = delete;

  // Gives what is queued a second to be written.
  ~LogPipe();

  uint64_t dropped_lines() const;

 private:
  class Sink;

  std::shared_ptr<Sink> sink_;  // shared with the thread, which is left behind if it is stuck
  std::future<void> drained_;
  std::thread writer_;
};

}  // namespace ikada::cli
