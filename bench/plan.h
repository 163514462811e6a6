#pragma once

// What to run, and what came of it. The defaults are the standard work, on which Ikada is compared
// with other stores.

#include <ikada/types.h>

#include <optional>
#include <vector>

#include "bench/latencies.h"
#include "bench/workloads.h"

namespace ikada::bench {

using Seconds = std::chrono::duration<double>;

// How the generator is set up, for any number of runs.
struct Layout {
  size_t clients = 16;
  size_t in_flight = 4096;
  size_t threads = 1;
  std::vector<unsigned> cores;  // none, or one for each thread
};

// Whether a transfer's two accounts share a shard.
enum class Pairs : uint8_t { kAny, kWithin, kAcross };
constexpr auto kPairsNames = std::to_array<std::string_view>({"any", "within", "across"});

// One run. A workload that loads ignores the times, and ends with the last key or the first error.
struct Plan {
  Workload workload = kWorkloads.front();
  uint64_t keys = 1'000'000;
  size_t value_bytes = 64;
  std::optional<double> rate;  // per second; without one, each answer starts the next operation
  Duration warmup{};
  Duration duration = 10s;
  Pairs pairs = Pairs::kAny;
  size_t shards = 1;  // needed only to choose pairs
};

// One thread's place among the generator's threads.
struct Share {
  size_t thread = 0;
  size_t threads = 1;

  size_t of(size_t total) const { return (total + threads - 1 - thread) / threads; }

  // The threads take turns in any sequence. This is the place in it of this thread's `nth` turn.
  uint64_t turn(uint64_t nth) const { return nth * threads + thread; }
};

// What ended in some stretch of time.
struct Tally {
  Latencies acknowledged;
  uint64_t conflicts = 0;  // guards were false: neither acknowledged nor errors
  uint64_t errors = 0;
  uint64_t wrong_reads = 0;  // among the errors
  Seconds start_delays{};    // the sum of how long after they were due operations started

  void add(const Tally& other);
};

struct Outcome {
  Tally tally;                       // of the warm-up, it has only the errors
  std::vector<uint64_t> per_second;  // acknowledged in each whole second
  uint64_t unsent = 0;               // were due at the given rate, but never found room in flight
  Duration elapsed{};
  Duration cpu{};   // of all threads
  double busy = 0;  // the share of its time that the busiest thread did not spend waiting
  Result first_error;

  // Adds that of a thread that ran at the same time.
  void add(const Outcome& other);

  double per_s() const;

  // Whether a faster generator might have measured a better result.
  bool generator_is_bottleneck(const Plan& plan) const;
};

}  // namespace ikada::bench
