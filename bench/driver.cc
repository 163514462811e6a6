#include "bench/driver.h"

#include <deque>

#include "base/io/this_thread.h"
#include "base/ring_queue.h"
#include "bench/operations.h"

namespace ikada::bench {
namespace {

using Verdict = Operations::Verdict;

// Answers come in bursts, and reading the clock for each would cost as much as handling it.
constexpr size_t kAnswersPerClockReading = 128;

// Waking more often than this would take a whole core, and what falls due meanwhile is timed from
// when it was due all the same.
constexpr Duration kShortestSleep = 100us;

// What was due just before the end of an open loop may still start this long after it.
constexpr Duration kGrace = 10ms;

class Driver {
 public:
  Driver(ClientPool& pool, const Assignment& assignment)
      : pool_(pool),
        plan_(assignment.plan),
        share_(assignment.share),
        observer_(assignment.observer),
        operations_(plan_, share_, fresh_seed()),
        slots_(assignment.in_flight),
        idle_(slots_.size()),
        blocked_(pool.size()),
        start_(assignment.start),
        measure_from_(start_ + plan_.warmup),
        end_(plan_.workload.loads() ? kNever : measure_from_ + plan_.duration),
        second_(-ceil<std::chrono::seconds>(plan_.warmup).count()),
        second_ends_(measure_from_ + (second_ + 1) * 1s) {
    // Neighbours share a client, so that what starts at one time can travel together.
    for (size_t i = 0; i < slots_.size(); ++i) {
      slots_[i].client = i * pool.size() / slots_.size();
      idle_.push() = &slots_[i];
    }
  }

  Outcome run() {
    begin_measuring();
    for (set_time(pool_.read_clock()); fill_idle_slots();) {
      for (const size_t client : pool_.wait(next_wake())) {
        answers_until_reading_ = 0;
        pool_.poll(client);
        unblock(client);
      }
      set_time(pool_.read_clock());
    }
    outcome_.tally.add(tally_);
    outcome_.elapsed = now_ - measure_from_;
    outcome_.cpu = thread_cpu_time() - cpu_before_;
    outcome_.busy = 1 - Seconds(pool_.waited() - waited_before_) / outcome_.elapsed;
    if (plan_.rate) outcome_.unsent = std::max(scheduled(), started_) - started_;
    return outcome_;
  }

 private:
  // Room for one operation in flight.
  struct Slot {
    size_t client;
    Instant due;
    Operation operation;
  };

  void begin_measuring() {
    cpu_before_ = thread_cpu_time();
    waited_before_ = pool_.waited();
  }

  void set_time(Instant now) {
    for (now_ = now; now_ >= second_ends_; second_ends_ += 1s) {
      const bool whole = second_ends_ - 1s >= start_ && second_ends_ <= end_;
      if (whole && observer_) observer_(second_, tally_);
      if (second_ < 0) {
        tally_ = {.errors = tally_.errors, .wrong_reads = tally_.wrong_reads};
      } else if (whole) {
        outcome_.per_second.push_back(tally_.acknowledged.count());
      }
      outcome_.tally.add(std::exchange(tally_, {}));
      if (++second_ == 0) begin_measuring();
    }
  }

  uint64_t scheduled() const {
    return share_.of(static_cast<uint64_t>(Seconds(end_ - start_).count() * *plan_.rate));
  }

  // When the next operation is to start, or never.
  Instant next_due() const {
    if (plan_.workload.loads()) {
      return started_ < share_.of(plan_.keys) && outcome_.first_error.ok() ? now_ : kNever;
    }
    if (!plan_.rate) return now_ < end_ ? now_ : kNever;
    const Seconds offset(static_cast<double>(share_.turn(started_)) / *plan_.rate);
    if (offset >= end_ - start_ || now_ >= end_ + kGrace) return kNever;
    return start_ + duration_cast<Duration>(offset);
  }

  // When there is next something to do, short of an answer.
  Instant next_wake() const {
    return std::min({second_ends_, now_ < end_ ? end_ : kNever,
                     idle_.empty() ? kNever : std::max(next_due(), now_ + kShortestSleep)});
  }

  // Returns whether the run goes on.
  bool fill_idle_slots() {
    for (; !idle_.empty() && start(*idle_.front()); idle_.pop()) pool_.touch(idle_.front()->client);
    return idle_.size() < slots_.size() || (!plan_.workload.loads() && now_ < end_);
  }

  // Returns false if nothing is due.
  bool start(Slot& slot) {
    slot.due = next_due();
    if (slot.due > now_) return false;
    if (plan_.rate) slot.client = client_in_turn();
    if (slot.due < now_) tally_.start_delays += now_ - slot.due;
    ++started_;
    operations_.begin(slot.operation);
    send(slot);
    return true;
  }

  // In an open loop, what falls due together goes to one client, up to its share of what may be in
  // flight. Then it is the next client's turn.
  size_t client_in_turn() {
    if (std::exchange(turn_at_, now_) != now_ || ++taken_in_turn_ * pool_.size() >= slots_.size()) {
      in_turn_ = (in_turn_ + 1) % pool_.size();
      taken_in_turn_ = 0;
    }
    return in_turn_;
  }

  void send(Slot& slot) {
    if (!try_send(slot)) blocked_[slot.client].push_back(&slot);
  }

  bool try_send(Slot& slot) {
    // Two pointers fit inside a std::function, so this allocates nothing.
    const auto done = [this, &slot](const ResultView& result) { finish(slot, result); };
    return operations_.send(slot.operation, pool_[slot.client], done);
  }

  void unblock(size_t client) {
    for (auto& waiting = blocked_[client]; !waiting.empty() && try_send(*waiting.front());) {
      waiting.pop_front();
      pool_.touch(client);
    }
  }

  void finish(Slot& slot, const ResultView& result) {
    if (answers_until_reading_-- == 0) {
      answers_until_reading_ = kAnswersPerClockReading - 1;
      set_time(pool_.read_clock());
    }
    switch (operations_.receive(slot.operation, result)) {
      case Verdict::kContinue:
        return send(slot);
      case Verdict::kDone:
        tally_.acknowledged.record(now_ - slot.due);
        break;
      case Verdict::kConflict:
        ++tally_.conflicts;
        break;
      case Verdict::kWrongRead:
        ++tally_.wrong_reads;
        count_error(Status::kNotFound, "a read did not find the value that was written");
        break;
      case Verdict::kFailed:
        count_error(result.status, result.reason);
    }
    if (plan_.rate || !start(slot)) idle_.push() = &slot;
  }

  void count_error(Status status, std::string_view reason) {
    ++tally_.errors;
    if (outcome_.first_error.ok()) outcome_.first_error = {status, reason};
  }

  ClientPool& pool_;
  const Plan plan_;
  const Share share_;
  const SecondObserver& observer_;
  Operations operations_;
  std::vector<Slot> slots_;
  RingQueue<Slot*> idle_;
  std::vector<std::deque<Slot*>> blocked_;  // for each client, what its queue had no room for

  const Instant start_;
  const Instant measure_from_;
  const Instant end_;
  Instant now_;
  size_t answers_until_reading_ = 0;
  uint64_t started_ = 0;
  size_t in_turn_ = 0;
  size_t taken_in_turn_ = 0;
  Instant turn_at_;

  int64_t second_;
  Instant second_ends_;
  Tally tally_;  // of that second
  Duration cpu_before_{};
  Duration waited_before_{};
  Outcome outcome_;
};

}  // namespace

Outcome drive(ClientPool& pool, const Assignment& assignment) {
  return Driver(pool, assignment).run();
}

}  // namespace ikada::bench
