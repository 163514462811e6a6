#pragma once

// Operations that take several rounds with several shards are coroutines. Each is resumed from the
// client's poll, never from inside a lane.

#include <coroutine>
#include <list>
#include <map>
#include <memory>

#include "base/io/clock.h"
#include "base/random.h"
#include "client/results.h"

namespace ikada::client {

// What such a coroutine returns. It owns the coroutine's frame.
class Task {
 public:
  struct promise_type {
    Task get_return_object() {
      return Task(std::coroutine_handle<promise_type>::from_promise(*this));
    }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { throw; }
  };

  Task() = default;

  // Runs it to its next wait. Returns whether it has ended.
  bool resume() { return frame().resume(), frame().done(); }

 private:
  struct Destroy {
    void operator()(void* frame) const { std::coroutine_handle<>::from_address(frame).destroy(); }
  };

  explicit Task(std::coroutine_handle<> frame) : frame_(frame.address()) {}
  std::coroutine_handle<> frame() { return std::coroutine_handle<>::from_address(frame_.get()); }

  std::unique_ptr<void, Destroy> frame_;
};

class Errands;

// One such operation. Its caller is told `outcome` when the coroutine ends or the deadline comes.
// After the deadline the coroutine only tidies up.
class Errand {
 public:
  static constexpr std::string_view kSilence =
      "a shard did not answer in time; a majority of each shard's replicas must be up";
  static constexpr std::string_view kLocked = "the keys stayed locked by other transactions";

  struct Answers : std::suspend_always {
    bool await_ready() const { return all_in; }
    bool all_in = false;
  };

  Errand(Errands& owner, Callback done, Instant deadline)
      : owner_(owner), done_(std::move(done)), deadline_(deadline) {}

  bool late() const { return !done_; }
  Instant now() const;

  // Calls `submit(Callback&)`, which says whether it has queued a request. The result goes to
  // `into`, which must stay in place. A full queue gives kConflict, as a lock would.
  void ask(Result& into, auto submit) {
    Callback keep = [this, &into](const ResultView& result) { take(into, result); };
    ++unanswered_;
    if (!submit(keep)) take(into, {Status::kConflict, kQueueFull});
  }

  // To be awaited: until all that was asked is answered, until the next poll, or for a random time
  // that grows with `attempt`.
  Answers answers();
  std::suspend_always next_poll();
  std::suspend_always backoff(unsigned attempt);

  Result outcome{Status::kUnavailable, kSilence};

 private:
  friend class Errands;

  void take(Result& into, const ResultView& result);

  Errands& owner_;
  Callback done_;
  Instant deadline_;
  Task task_;
  std::list<Errand>::iterator place_;
  size_t unanswered_ = 0;
  bool awaits_answers_ = false;
};

class Errands {
 public:
  Errands(Duration timeout, Random& random) : timeout_(timeout), random_(random) {}

  size_t size() const { return timely_.size(); }

  // `make(Errand&)` calls the coroutine, which runs to its first wait at once.
  void start(Callback done, Instant now, auto make) {
    now_ = now;
    Errand& errand = timely_.emplace_back(*this, std::move(done), now + timeout_);
    errand.place_ = std::prev(timely_.end());
    errand.task_ = make(errand);
    resume(errand);
  }

  void tick(Instant now);
  Instant deadline() const;

 private:
  friend class Errand;

  void resume(Errand& errand);
  void report(Errand& errand);

  Duration timeout_;
  Random& random_;
  Instant now_;
  std::list<Errand> timely_;  // by deadline
  std::list<Errand> late_;
  std::vector<Errand*> ready_;
  std::vector<Errand*> polling_;
  std::multimap<Instant, Errand*> sleeping_;
  std::vector<Errand*> resuming_;
};

}  // namespace ikada::client
