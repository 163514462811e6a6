#include "bench/generator.h"

#include <sys/prctl.h>

#include <future>
#include <map>
#include <mutex>

#include "base/io/this_thread.h"
#include "cli/exit.h"

namespace ikada::bench {
namespace {

void move_to(unsigned core) {
  if (const Expected<> pinned = pin_to(core); !pinned) cli::refuse(pinned.error().message);
}

// Adds up the threads' tallies, and passes a second on once all of them have reported it.
class SecondMerger {
 public:
  SecondMerger(size_t threads, const SecondObserver& observer)
      : threads_(threads), observer_(observer) {}

  void report(int64_t second, const Tally& tally) {
    const std::lock_guard lock(mutex_);
    auto& [reports, sum] = open_[second];
    sum.add(tally);
    if (++reports < threads_) return;
    if (observer_) observer_(second, sum);
    open_.erase(second);
  }

 private:
  size_t threads_;
  const SecondObserver& observer_;
  std::mutex mutex_;
  std::map<int64_t, std::pair<size_t, Tally>> open_;
};

}  // namespace

Generator::Generator(const ClientSettings& settings, Layout layout,
                     const NetworkMaker& make_network)
    : layout_(std::move(layout)) {
  // By default a sleep may overrun by 50 us, which an open loop would charge to the cluster.
  prctl(PR_SET_TIMERSLACK, 1);
  for (const unsigned core : layout_.cores) move_to(core);  // to refuse a wrong one before any run
  for (Share share{0, layout_.threads}; share.thread < share.threads; ++share.thread) {
    const size_t clients = share.of(layout_.clients);
    const size_t depth = divide_up(share.of(layout_.in_flight), clients);
    cli::succeeded(pools_.emplace_back(settings, make_network, clients, depth).connect());
  }
}

Outcome Generator::run(const Plan& plan, const SecondObserver& observer) {
  SecondMerger merger(layout_.threads, observer);
  const Instant start = Instant::clock::now();
  const auto run_thread = [&](size_t thread) {
    if (!layout_.cores.empty()) move_to(layout_.cores[thread]);
    const Share share{thread, layout_.threads};
    return drive(pools_[thread], {plan, share, share.of(layout_.in_flight), start,
                                  std::bind_front(&SecondMerger::report, &merger)});
  };
  std::vector<std::future<Outcome>> others;
  for (size_t thread = 1; thread < layout_.threads; ++thread) {
    others.push_back(std::async(std::launch::async, run_thread, thread));
  }
  Outcome outcome = run_thread(0);
  for (std::future<Outcome>& other : others) outcome.add(other.get());
  return outcome;
}

}  // namespace ikada::bench
