#include "base/io/waiter.h"

#include <sched.h>

#include "base/io/descriptor.h"

namespace ikada {
namespace {

constexpr Duration kShortWait = 300us;

// More than a heartbeat and its answers make, so that an idle node sleeps at once.
constexpr unsigned kShortWaitsInTraffic = 8;

// A program that keeps the core for its whole time slice is not offered it again for a while.
constexpr Duration kLongYield = 2ms;
constexpr Duration kPauseAfterLongYield = 100ms;

// Between polls, a nap is this share of the quiet so far.
constexpr int kQuietPerNap = 8;
constexpr Duration kShortestNap = 20us;
constexpr Duration kLongestNap = 500us;

}  // namespace

void Waiter::worked(Instant now) {
  if (std::exchange(waited_, false)) {
    short_waits_ =
        now - last_work_ < kShortWait ? std::min(short_waits_ + 1, kShortWaitsInTraffic) : 0;
  }
  last_work_ = now;
  yield(now);
}

void Waiter::wait(std::span<pollfd> waits, Instant deadline) {
  waited_ = true;
  const Instant now = Instant::clock::now();
  const Duration quiet = now - last_work_;
  const bool must_poll =
      waits.empty() || std::ranges::any_of(waits, [](const pollfd& wait) { return wait.fd < 0; });
  if (quiet < kShortWait && (must_poll || short_waits_ == kShortWaitsInTraffic) && yield(now))
    return;
  const Duration nap = std::clamp(quiet / kQuietPerNap, kShortestNap, kLongestNap);
  sleep_on(waits, must_poll ? std::min(deadline - now, nap) : deadline - now);
}

bool Waiter::yield(Instant now) {
  if (now < no_yields_until_) return false;
  sched_yield();
  const Instant after = Instant::clock::now();
  if (after - now > kLongYield) no_yields_until_ = after + kPauseAfterLongYield;
  return true;
}

}  // namespace ikada
