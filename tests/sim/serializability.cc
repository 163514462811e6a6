#include "tests/sim/serializability.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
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

}  // namespace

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
