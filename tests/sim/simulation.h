#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>

#include "base/time.h"

namespace ikada::sim {

// How often each path was reached, by name.
using Coverage = std::map<std::string, uint64_t>;

using Listener = std::function<void(Duration at, const std::string& line)>;

// Every fourth seed has many shards.
constexpr bool is_sharded(uint64_t seed) { return seed % 4 == 0; }

// Runs one seed: a random cluster under random load and faults, and then without the faults until
// it has shown progress and agreement. Throws Violation if any check fails.
Coverage simulate(uint64_t seed, Listener listener = {});

}  // namespace ikada::sim
