#include "tests/sim/serializability.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace ikada::sim {
namespace {

using State = std::map<std::string, std::string>;

// Returns whether the act saw what the state holds.
bool replay(const Act& act, State& state) {
  const auto first = state.lower_bound(act.key);
  const auto past = state.lower_bound(std::max(act.key, act.end));
  switch (act.kind) {
    case Act::Kind::kGet:
      return act.value == (state.contains(act.key) ? std::optional(first->second) : std::nullopt);
    case Act::Kind::kScan: {
      Act::Rows rows(first, past);
      if (act.reverse) std::ranges::reverse(rows);
      rows.resize(std::min<uint64_t>(rows.size(), act.limit));
      return rows == act.rows;
    }
    case Act::Kind::kPut:
      state[act.key] = *act.value;
      break;
    case Act::Kind::kDelete:
      state.erase(act.key);
      break;
    case Act::Kind::kDeleteRange:
      state.erase(first, past);
      break;
  }
  return true;
}

// Depth first, as Wing and Gong do for single operations, and never twice from the same point.
class OrderSearch {
 public:
  explicit OrderSearch(std::vector<TransactionRecord> records)
      : records_(std::move(records)), placed_(records_.size()) {
    std::ranges::sort(records_, {}, &TransactionRecord::ended);
  }

  std::string run() {
    if (extend({}, 0)) return {};
    const TransactionRecord& stuck = records_[furthest_];
    std::string keys;
    for (const Act& act : stuck.acts) keys += " " + act.key.substr(0, 4);
    return fmt::format("no serial order has room for the transaction of moments {} to {}, on{}",
                       stuck.began, stuck.ended, keys);
  }

 private:
  static size_t hash_of(const State& state) {
    size_t hash = 0;
    for (const auto& [key, value] : state) {
      for (const std::string* text : {&key, &value})
        hash = hash * 1'000'003 + std::hash<std::string>()(*text);
    }
    return hash;
  }

  // `first` is the unplaced transaction that ended first. Only those that began before can be next.
  bool extend(const State& state, size_t first) {
    while (first < records_.size() && placed_[first]) ++first;
    if (first == records_.size() || records_[first].ended == TransactionRecord::kUnknown)
      return true;
    furthest_ = std::max(furthest_, first);
    if (!visited_.emplace(placed_, hash_of(state)).second) return false;
    for (size_t next = first; next < records_.size(); ++next) {
      const TransactionRecord& record = records_[next];
      if (placed_[next] || record.began > records_[first].ended) continue;
      State after = state;
      if (!std::ranges::all_of(record.acts, [&](const Act& act) { return replay(act, after); }))
        continue;
      placed_[next] = true;
      if (extend(record.committed ? after : state, first)) return true;
      placed_[next] = false;
      // What changes nothing, wherever it comes, is best placed as soon as it fits.
      if (!record.committed) return false;
    }
    return false;
  }

  std::vector<TransactionRecord> records_;
  std::vector<bool> placed_;
  std::set<std::pair<std::vector<bool>, size_t>> visited_;
  size_t furthest_ = 0;
};

}  // namespace

std::string search_for_serial_order(std::vector<TransactionRecord> records) {
  return OrderSearch(std::move(records)).run();
}

std::string check_strictly_serializable(std::vector<TransactionRecord> records) {
  std::ranges::sort(records, {}, [](const TransactionRecord& record) {
    return std::tuple(record.version, !record.committed, record.began);
  });
  State state;
  uint64_t latest_start = 0;
  uint64_t last_commit = 0;
  for (const TransactionRecord& record : records) {
    latest_start = std::max(latest_start, record.began);
    if (record.ended < latest_start) {
      return fmt::format("the transaction at version {} is ordered after one that began later",
                         record.version);
    }
    if (record.committed && std::exchange(last_commit, record.version) == record.version) {
      return fmt::format("two transactions committed at version {}", record.version);
    }
    State scratch = record.committed ? State() : state;
    for (const Act& act : record.acts) {
      if (replay(act, record.committed ? state : scratch)) continue;
      return fmt::format("the transaction at version {} {} {} as no serial order has it",
                         record.version, act.kind == Act::Kind::kScan ? "scanned from" : "read",
                         act.key.substr(0, 12));
    }
  }
  return {};
}

}  // namespace ikada::sim
