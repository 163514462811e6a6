#pragma once

#include <ikada/client.h>

#include <optional>

#include "base/time.h"
#include "bench/latencies.h"

namespace ikada::bench {

enum class Workload : uint8_t {
  kPut,
  kGet,
  kTransfer,
  kLoad,  // puts every key once, in order, however long that takes; stops at the first error
};

// The defaults are the standard work, on which Ikada is compared with other stores.
struct Plan {
  Workload workload = Workload::kPut;
  uint64_t keys = 1'000'000;
  size_t value_bytes = 64;
  size_t clients = 16;
  size_t in_flight = 4096;
  std::optional<double> rate;  // per second; without one, each answer starts the next operation
  Duration duration = 10s;
};

struct Outcome {
  Latencies::Summary acknowledged;
  uint64_t conflicts = 0;  // transfers whose guards were false: neither acknowledged nor errors
  uint64_t errors = 0;
  uint64_t wrong_reads = 0;  // among the errors
  uint64_t unsent = 0;       // were due at the given rate, but never found room in flight
  Duration elapsed{};
  Result first_error;
};

// Runs one plan against a cluster, on the calling thread.
Outcome drive(const ClientSettings& settings, const Plan& plan);

// Writes every key of the data set once.
Outcome load(const ClientSettings& settings, uint64_t keys, size_t value_bytes);

}  // namespace ikada::bench
