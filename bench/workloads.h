#pragma once

#include <array>
#include <string_view>

#include "bench/distributions.h"

namespace ikada::bench {

enum class Kind : uint8_t {
  kRead,
  kUpdate,
  kInsert,           // of a key beyond those that were loaded
  kScan,             // of 1 to kMaxScanRows rows
  kReadModifyWrite,  // a read, then a write on condition that the key has not changed
  kTransfer,         // reads two accounts, then writes both on the same condition
  kLoadValue,        // these two write the keys in order
  kLoadBalance,
};

constexpr uint32_t kMaxScanRows = 100;

// A mix of at most two kinds of operation.
struct Workload {
  std::string_view name;
  Kind usual;
  Distribution distribution = Distribution::kUniform;
  Kind other = usual;
  unsigned other_percent = 0;

  bool has(Kind kind) const { return usual == kind || other == kind; }
  bool loads() const { return has(Kind::kLoadValue) || has(Kind::kLoadBalance); }
  bool reads() const { return usual != Kind::kUpdate && !loads(); }
};

constexpr auto kWorkloads = std::to_array<Workload>({
    {"put", Kind::kUpdate},
    {"get", Kind::kRead},
    {"transfer", Kind::kTransfer},
    {"scan", Kind::kScan},
    {"ycsb-a", Kind::kRead, Distribution::kZipfian, Kind::kUpdate, 50},
    {"ycsb-b", Kind::kRead, Distribution::kZipfian, Kind::kUpdate, 5},
    {"ycsb-c", Kind::kRead, Distribution::kZipfian},
    {"ycsb-d", Kind::kRead, Distribution::kLatest, Kind::kInsert, 5},
    {"ycsb-e", Kind::kScan, Distribution::kZipfian, Kind::kInsert, 5},
    {"ycsb-f", Kind::kRead, Distribution::kZipfian, Kind::kReadModifyWrite, 50},
});

}  // namespace ikada::bench
