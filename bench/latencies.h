#pragma once

#include <cstdint>
#include <vector>

#include "base/time.h"

namespace ikada::bench {

// A distribution of latencies in constant space. The mean is exact, and a percentile within 1%.
class Latencies {
 public:
  using Microseconds = std::chrono::duration<double, std::micro>;

  struct Summary {
    uint64_t count = 0;
    double mean_us = 0;
    double p50_us = 0;
    double p99_us = 0;
    double p999_us = 0;
  };

  // Operations that travelled together have the same latency, and cost one look-up between them.
  void record(Duration latency) {
    if (latency != last_latency_) last_bin_ = bin_of(latency);
    last_latency_ = latency;
    ++counts_[last_bin_];
    ++count_;
    total_ += latency;
  }

  void add(const Latencies& other);

  uint64_t count() const { return count_; }
  Microseconds total() const { return total_; }
  Summary summarize() const;

 private:
  static constexpr int kBins = 2'800;  // each 1% wider than the one before

  static const auto& axis();
  static int bin_of(Duration latency);
  double percentile(double fraction) const;

  std::vector<uint64_t> counts_ = std::vector<uint64_t>(kBins);
  uint64_t count_ = 0;
  std::chrono::duration<double, std::nano> total_{};
  Duration last_latency_{};
  int last_bin_ = 0;
};

}  // namespace ikada::bench
