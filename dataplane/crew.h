#pragma once

#include <atomic>
#include <exception>
#include <latch>

#include "base/error.h"

namespace ikada::dataplane {

// How the threads of a node's workers start and end together. Any thread may call anything.
class Crew {
 public:
  Crew(size_t workers, const std::atomic<bool>& stop)
      : opening_files_(static_cast<ptrdiff_t>(workers)),
        recovering_(workers),
        staying_(workers),
        stop_(stop) {}

  // Each worker calls this once, when it has locked its files or failed. It returns after muster().
  void await_muster() {
    opening_files_.count_down();
    mustered_.wait();
  }

  // For the node's own thread. Runs `prepare` between those two steps, unless a worker has failed.
  void muster(auto prepare) {
    opening_files_.wait();
    if (!has_failed()) attempt(prepare);
    mustered_.count_down();
  }

  // Runs a step that returns Expected<> or throws. The first failure stops the node, and is its
  // outcome.
  void attempt(auto step) {
    try {
      if (Expected<> done = step(); !done) record(std::move(done), nullptr);
    } catch (...) {
      record({}, std::current_exception());
    }
  }

  // Each worker calls this once, if it gets so far. It returns true to the last.
  bool recovered() { return --recovering_ == 0; }

  bool has_failed() const { return failed_.load(std::memory_order_relaxed); }
  bool must_stop() const { return stop_.load(std::memory_order_relaxed) || has_failed(); }

  // Each worker calls this once, when it has handed over or failed. Until all have, it goes on
  // turning if it can, since another's packets may come through it.
  void ready_to_end() { --staying_; }
  bool may_end() const { return staying_ == 0; }

  // In place of a worker whose thread could not be made.
  void excuse_worker(std::string why) {
    record(fail(std::move(why)), nullptr);
    opening_files_.count_down();
    ready_to_end();
  }

  // Once the workers have ended. Throws what a step threw.
  Expected<> outcome() const {
    if (thrown_) std::rethrow_exception(thrown_);
    return refusal_;
  }

 private:
  void record(Expected<> refusal, std::exception_ptr thrown) {
    if (failed_.exchange(true)) return;
    refusal_ = std::move(refusal);
    thrown_ = std::move(thrown);
  }

  std::latch opening_files_;
  std::latch mustered_{1};
  std::atomic<size_t> recovering_;
  std::atomic<size_t> staying_;
  const std::atomic<bool>& stop_;
  std::atomic<bool> failed_ = false;
  Expected<> refusal_;
  std::exception_ptr thrown_;
};

}  // namespace ikada::dataplane
