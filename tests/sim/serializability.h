#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace ikada::sim {

// One thing that a transaction did, with what it saw.
struct Act {
  enum class Kind : uint8_t { kGet, kScan, kPut, kDelete, kDeleteRange };
  using Rows = std::vector<std::pair<std::string, std::string>>;

  Kind kind = Kind::kGet;
  std::string key;  // or where a range begins
  std::string end;
  std::optional<std::string> value;  // that was put, or that a get saw
  uint64_t limit = UINT64_MAX;
  bool reverse = false;
  Rows rows;
};

struct TransactionRecord {
  std::vector<Act> acts;
  uint64_t version = 0;
  bool committed = false;  // at that version; otherwise it only read, just after it
  uint64_t began = 0;
  uint64_t ended = 0;  // kUnknown if it may have committed, at any time since it began

  static constexpr uint64_t kUnknown = UINT64_MAX;
};

// Runs the transactions one at a time on a map, in the order that their versions claim. They are
// strictly serializable if each sees there what it really saw, and none comes before one that had
// ended when it began. Returns what is wrong, or nothing.
std::string check_strictly_serializable(std::vector<TransactionRecord> records);

// The same for transactions across shards, which have no versions: it searches for an order.
std::string search_for_serial_order(std::vector<TransactionRecord> records);

}  // namespace ikada::sim
