#pragma once

// What `ikada-bench` prints.

#include <span>

#include "bench/options.h"

namespace ikada::bench {

struct Run {
  Plan plan;
  Outcome outcome;
};

// Such as "put: 1000000 keys, 64-byte values, 16 clients, 4096 in flight, batched, UDP sockets".
std::string describe(const Options& options);

// The live line, on standard error.
void print_second(int64_t second, const Tally& tally);

// One run, or those of a sweep. `conserved` is for transfers.
void print_json(const Options& options, std::span<const Run> runs, std::optional<bool> conserved);
void print_text(const Options& options, std::span<const Run> runs, std::optional<bool> conserved);

}  // namespace ikada::bench
