#pragma once

#include <fmt/chrono.h>
#include <fmt/core.h>

#include <map>
#include <string>
#include <utility>

namespace ikada::faults {

// What was done and seen: in full for the current round, and as totals for the whole run.
class Story {
 public:
  // With the time of day, as the nodes log it.
  void tell(const std::string& kind, const std::string& detail) {
    const auto now = std::chrono::system_clock::now();
    const auto milliseconds = now.time_since_epoch() / std::chrono::milliseconds(1) % 1000;
    round_ += fmt::format("{:%T}.{:03} {}: {}\n", std::chrono::floor<std::chrono::seconds>(now),
                          milliseconds, kind, detail);
    count(kind, 1);
  }

  void count(const std::string& kind, uint64_t times) { totals_[kind] += times; }

  std::string take_round() { return std::exchange(round_, {}); }
  const std::map<std::string, uint64_t>& totals() const { return totals_; }

 private:
  std::string round_;
  std::map<std::string, uint64_t> totals_;
};

}  // namespace ikada::faults
