#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace ikada::sim {

// What one call did to one register, which starts out absent.
struct RegisterCall {
  enum class Kind : uint8_t { kRead, kWrite, kDelete, kAdd, kCompareAndSwap };
  using Value = std::optional<int64_t>;

  static constexpr uint64_t kUnknown = UINT64_MAX;

  Kind kind = Kind::kRead;
  Value input;             // what was written, added or swapped in
  Value expected;          // what a swap compared with
  Value output;            // what a read saw, or the sum
  bool succeeded = false;  // a swap matched, or a delete found something
  uint64_t began = 0;
  uint64_t ended = kUnknown;  // if unknown, it may take effect at any later time, or never
};

// Whether the calls can be put in one order that respects real time and explains every result.
// Throws Violation if that cannot be settled in reasonable time.
bool is_linearizable(std::vector<RegisterCall> calls);

}  // namespace ikada::sim
