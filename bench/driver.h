#pragma once

#include <functional>

#include "bench/client_pool.h"
#include "bench/plan.h"

namespace ikada::bench {

// Told of each whole second as it ends. They count from 0 when the warm-up is over, so that the
// seconds of the warm-up are negative.
using SecondObserver = std::function<void(int64_t second, const Tally& tally)>;

// One thread's part in a run.
struct Assignment {
  Plan plan;
  Share share;
  size_t in_flight;  // on this thread
  Instant start;     // of the warm-up; the same for all threads
  SecondObserver observer;
};

// Runs it on the calling thread, with clients that are connected and idle, and leaves them so.
Outcome drive(ClientPool& pool, const Assignment& assignment);

}  // namespace ikada::bench
