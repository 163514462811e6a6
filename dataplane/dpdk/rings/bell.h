#pragma once

#include <sys/eventfd.h>

#include <atomic>
#include <cerrno>

#include "base/error.h"
#include "base/io/descriptor.h"

namespace ikada::dpdk {

// A descriptor that any thread can make readable, to wake one that sleeps on it. Only the first
// ring after each clear() costs a system call.
class Bell {
 public:
  Bell() : event_(eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC)) {
    if (!event_.valid()) throw Fatal("cannot open an eventfd: " + errno_text(errno));
  }

  int descriptor() const { return event_.get(); }

  // After publishing work.
  void ring() {
    if (!rung_.exchange(true)) eventfd_write(event_.get(), 1);
  }

  // Before looking for work. A ring whose write is still to come is left for the next call: with
  // the flag down, nothing would ever read that write.
  void clear() {
    eventfd_t count = 0;
    if (rung_.load() && eventfd_read(event_.get(), &count) == 0) rung_.exchange(false);
  }

 private:
  Descriptor event_;
  std::atomic<bool> rung_ = false;
};

}  // namespace ikada::dpdk
