#pragma once

#include <sys/types.h>

#include <atomic>
#include <optional>
#include <string>
#include <vector>

#include "base/time.h"

namespace ikada::cli {

using Command = std::vector<std::string>;

// Descriptors that become a child's standard streams.
struct Streams {
  int in = 0;
  int out = 1;
  int error = 2;
};

// Owns a child process. The child is killed when this object is destroyed, and also when the thread
// that started it dies, even by SIGKILL.
class Process {
 public:
  explicit Process(const Command& command, Streams streams = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  pid_t id() const { return id_; }
  void signal(int number) const;

  // The exit status as a shell reports it, or nothing if the child still runs after `patience`.
  std::optional<int> wait(Duration patience);

 private:
  pid_t id_;
  std::optional<int> status_;
};

// From now on, SIGINT, SIGTERM and SIGHUP set the returned flag instead of ending this process.
const std::atomic<bool>& catch_stop_signals();

}  // namespace ikada::cli
