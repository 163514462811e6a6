#include "bench/driver.h"

#include "base/limits.h"
#include "base/random.h"
#include "base/ring_queue.h"
#include "bench/client_pool.h"
#include "bench/dataset.h"
#include "bench/transfers.h"

namespace ikada::bench {
namespace {

using Seconds = std::chrono::duration<double>;

// Answers come in bursts, and reading the clock for each would cost as much as handling it.
constexpr size_t kAnswersPerClockReading = 128;

// Enough to keep a cluster busy, and too little to outlast a timeout.
constexpr size_t kLoadBytesInFlight = 4 * kMiB;

class Driver {
 public:
  Driver(const ClientSettings& settings, const Plan& plan)
      : plan_(plan),
        pool_(settings, plan.clients),
        dataset_(plan.value_bytes),
        slots_(plan.in_flight),
        idle_(plan.in_flight) {
    for (size_t i = 0; i < slots_.size(); ++i) {
      slots_[i].client = i % plan.clients;
      idle_.push() = &slots_[i];
    }
  }

  Outcome run() {
    if (!connect()) return outcome_;
    start_ = now_ = Instant::clock::now();
    while (fill_idle_slots() || idle_.size() < slots_.size()) {
      for (const size_t client : pool_.wait(next_start())) {
        answers_until_reading_ = 0;
        pool_.poll(client);
      }
      now_ = Instant::clock::now();
    }
    outcome_.acknowledged = latencies_.summarize();
    outcome_.elapsed = now_ - start_;
    if (plan_.rate) outcome_.unsent = std::max(scheduled(), started_) - started_;
    return outcome_;
  }

 private:
  // Room for one operation in flight.
  struct Slot {
    size_t client;
    uint64_t key;
    Instant due;
    Transfer transfer;
  };

  // Finding the leader and opening a session happen once, so they are kept out of the timing.
  bool connect() {
    for (size_t client = 0; client < pool_.size() && outcome_.errors == 0; ++client) {
      const Result result = pool_[client].del("no such key");
      if (result.status != Status::kNotFound) count_error(result.status, result.reason);
    }
    return outcome_.errors == 0;
  }

  bool over() const {
    if (plan_.workload != Workload::kLoad) return now_ - start_ >= plan_.duration;
    return started_ == plan_.keys || outcome_.errors > 0;
  }

  uint64_t scheduled() const {
    return static_cast<uint64_t>(Seconds(plan_.duration).count() * *plan_.rate);
  }

  Instant next_due() const {
    if (!plan_.rate) return now_;
    return start_ + duration_cast<Duration>(Seconds(static_cast<double>(started_) / *plan_.rate));
  }

  // When there is next something to do, short of an answer.
  Instant next_start() const {
    if (over() || idle_.empty() || next_due() <= now_) return kNever;
    return std::min(next_due(), start_ + plan_.duration);
  }

  // Returns whether there is more to start later.
  bool fill_idle_slots() {
    while (!idle_.empty() && start(*idle_.front())) {
      pool_.touch(idle_.front()->client);
      idle_.pop();
    }
    return !over();
  }

  // Returns false if nothing is due, or the slot's client has no room.
  bool start(Slot& slot) {
    if (slot.transfer.under_way()) return send(slot);
    slot.due = next_due();
    if (over() || slot.due > now_) return false;
    if (plan_.workload == Workload::kTransfer) {
      slot.transfer.begin(random_, plan_.keys);
      ++started_;
      return send(slot);
    }
    slot.key = plan_.workload == Workload::kLoad ? started_ : random_.below(plan_.keys);
    const bool queued = send(slot);
    if (queued) ++started_;
    return queued;
  }

  bool send(Slot& slot) {
    // Two pointers fit inside a std::function, so this allocates nothing.
    const auto done = [this, &slot](const ResultView& result) { finish(slot, result); };
    Client& client = pool_[slot.client];
    if (slot.transfer.under_way()) return slot.transfer.send(client, dataset_, txn_, done);
    const std::string_view key = dataset_.key(slot.key);
    return plan_.workload == Workload::kGet ? client.get(key, {}, done)
                                            : client.put(key, dataset_.value(slot.key), done);
  }

  void finish(Slot& slot, const ResultView& result) {
    if (answers_until_reading_-- == 0) {
      answers_until_reading_ = kAnswersPerClockReading - 1;
      now_ = Instant::clock::now();
    }
    if (slot.transfer.under_way() ? !slot.transfer.receive(result) : is_wrong_read(slot, result)) {
      ++outcome_.wrong_reads;
      count_error(Status::kNotFound, "a read did not find the value that was written");
    } else if (result.status == Status::kConflict) {
      ++outcome_.conflicts;
    } else if (!result.ok()) {
      count_error(result.status, result.reason);
    } else if (!slot.transfer.under_way()) {
      latencies_.record(now_ - slot.due);
    }
    if (!start(slot)) idle_.push() = &slot;
  }

  bool is_wrong_read(const Slot& slot, const ResultView& result) {
    if (plan_.workload != Workload::kGet) return false;
    return result.ok() ? result.value != dataset_.value(slot.key)
                       : result.status == Status::kNotFound;
  }

  void count_error(Status status, std::string_view reason) {
    if (outcome_.errors++ == 0) outcome_.first_error = {status, reason};
  }

  const Plan plan_;
  ClientPool pool_;
  Dataset dataset_;
  Txn txn_;
  Random random_{fresh_seed()};
  std::vector<Slot> slots_;
  RingQueue<Slot*> idle_;

  Instant start_;
  Instant now_;
  size_t answers_until_reading_ = 0;
  uint64_t started_ = 0;
  Latencies latencies_;
  Outcome outcome_;
};

}  // namespace

Outcome drive(const ClientSettings& settings, const Plan& plan) {
  return Driver(settings, plan).run();
}

Outcome load(const ClientSettings& settings, uint64_t keys, size_t value_bytes) {
  const size_t in_flight = kLoadBytesInFlight / (Dataset::kKeyBytes + value_bytes);
  return drive(settings, {Workload::kLoad, keys, value_bytes, 1, in_flight});
}

}  // namespace ikada::bench
