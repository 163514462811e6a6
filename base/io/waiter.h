#pragma once

#include <poll.h>

#include <span>

#include "base/time.h"

namespace ikada {

// How a polling thread shares its core. Waking a sleeper can cost as much as a synced write, so
// while work comes in quick succession the thread only yields. Otherwise it sleeps.
class Waiter {
 public:
  // After a turn that found work. It gives way to other threads, since the one with which the
  // kernel completes a synced write may be waiting for this very core.
  void worked(Instant now);

  // After a turn that found none. Returns by the deadline, and once one of `waits` is ready. If one
  // has no descriptor, or there are none, it returns often enough for the caller to poll.
  void wait(std::span<pollfd> waits, Instant deadline);

 private:
  bool yield(Instant now);

  Instant last_work_;
  Instant no_yields_until_;
  bool waited_ = false;
  unsigned short_waits_ = 0;  // in a row
};

}  // namespace ikada
